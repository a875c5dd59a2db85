"""A plan's secrets: making them, deciding which value wins, and keeping them out of sight."""
