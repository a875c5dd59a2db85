"""Backups, and getting a damaged plan back."""
