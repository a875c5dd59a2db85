"""Heat's templates: parsing them, and following what they refer to."""
