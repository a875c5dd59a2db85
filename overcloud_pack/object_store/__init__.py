"""What lets `overcloud_pack.swift` work alike on Swift, whatever its middleware, and on Ceph's gateway."""
