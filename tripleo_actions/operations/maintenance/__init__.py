"""Backups, repair, pruning and deletion."""
