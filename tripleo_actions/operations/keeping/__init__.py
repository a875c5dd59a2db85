"""Backing plans up, repairing them and deleting them."""
