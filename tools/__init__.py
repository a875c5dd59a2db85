"""Writes the files that are generated and checked in. `python -m tools` brings them all up to date."""
