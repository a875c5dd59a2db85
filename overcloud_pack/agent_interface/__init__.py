"""What tripleo_actions and murano_actions may ask of each other, since neither imports the other."""
