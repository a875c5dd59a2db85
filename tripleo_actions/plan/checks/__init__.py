"""What is wrong with a plan, as far as that can be known without Heat."""
