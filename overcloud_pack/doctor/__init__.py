"""Checks a real installation. `actions` runs on Mistral's nodes, and the rest where the operator is."""
