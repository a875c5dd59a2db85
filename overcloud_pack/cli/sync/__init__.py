"""Carrying a plan's files between a local folder and the plan."""
