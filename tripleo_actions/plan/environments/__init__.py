"""Heat's environments: their order, how they merge, and which can be chosen."""
