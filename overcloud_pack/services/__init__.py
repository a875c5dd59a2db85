"""Clients of Keystone, the object store, Mistral's API and the lock service."""
