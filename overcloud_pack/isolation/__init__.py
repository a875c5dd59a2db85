"""Child processes: for users' templates, patterns and expressions, with caps on time and memory, and git."""
