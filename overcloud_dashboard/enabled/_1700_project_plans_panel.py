"""Adds the Plans panel to Horizon's Project dashboard."""

PANEL = "plans"
PANEL_DASHBOARD = "project"
PANEL_GROUP = "default"
ADD_PANEL = "overcloud_dashboard.panel.Plans"
ADD_INSTALLED_APPS = ["overcloud_dashboard"]
