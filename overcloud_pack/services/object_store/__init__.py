"""What lets `services.swift` work alike on Swift, whatever its middleware, and on Ceph's gateway."""
