"""A local engine: one private process of stock Mistral on SQLite, for a cloud that does not have the pack."""
