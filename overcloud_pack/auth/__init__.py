"""What lets a workflow act for its caller after the caller's token has gone."""
