"""A plan's files as they arrive and leave: archives, folders, and what is ignored in them."""
