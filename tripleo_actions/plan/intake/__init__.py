"""What a plan takes from files that arrive, and what it keeps of its own."""
