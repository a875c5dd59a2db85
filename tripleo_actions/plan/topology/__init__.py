"""The roles and networks from which a plan's templates are generated."""
