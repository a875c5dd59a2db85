"""Running steps on a plan's servers, and telling what they did or would do."""
