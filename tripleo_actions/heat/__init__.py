"""What Heat is sent, and what it says of a stack."""
