"""Execution plans and their results. Nothing here talks to a service."""
