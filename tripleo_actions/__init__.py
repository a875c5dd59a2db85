"""Deployment plans: their files, their history in Swift and their Heat stacks."""
