"""Thin Mistral actions. setup.cfg gives each its name."""
