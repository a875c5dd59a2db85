"""What tripleo_actions may ask of murano_actions, which it cannot import."""
