"""Creating a plan, and reading and changing its files, values and history."""
