"""A plan's servers: their agents, and the steps and commands that run on them."""
