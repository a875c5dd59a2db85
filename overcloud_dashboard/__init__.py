"""A Horizon plug-in: the Plans panel. It calls the pack as the logged-in user, and keeps no state."""
