"""Deployment plans: their files, their history in Swift and their Heat stacks."""

from overcloud_pack import _aliases  # noqa: F401
