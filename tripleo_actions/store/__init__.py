"""Plans in Swift: revisions, plain objects and locking. The only code that knows object names."""
