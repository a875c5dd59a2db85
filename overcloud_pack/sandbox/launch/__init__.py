"""Programs that the sandbox runs with ``python -m``, where a service has no fitting one of its own."""
