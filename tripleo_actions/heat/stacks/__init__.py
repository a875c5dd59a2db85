"""A live stack, through the APIs of Heat and of the services that hold its resources."""
