"""Programs that the sandbox runs where a service has no fitting one of its own."""
