"""What Heat is sent for one state of a plan."""
