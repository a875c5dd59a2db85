"""Runs users' templates, patterns and expressions in child processes, with caps on time and memory."""
