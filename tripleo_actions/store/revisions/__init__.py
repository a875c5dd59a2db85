"""A plan's history of revisions."""
