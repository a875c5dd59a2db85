"""Questions about plans and their stacks."""
