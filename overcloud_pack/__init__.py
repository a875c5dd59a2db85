"""What the TripleO and Murano actions share, the command line and the sandbox."""
