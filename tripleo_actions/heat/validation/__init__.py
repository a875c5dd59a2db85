"""Heat's validation of a plan, and the parameters that it declares."""
