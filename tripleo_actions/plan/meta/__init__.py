"""What reading the meta files shares: values as people type them, with each fault's place."""
