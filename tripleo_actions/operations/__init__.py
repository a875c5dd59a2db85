"""What the actions do: each function joins the pure plan code, the store and Heat."""
