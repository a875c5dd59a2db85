"""Moves a plan's files between a folder and the cloud, through the plan workflows."""

from overcloud_pack.cli.pulling import Snapshot, fetch, pull
from overcloud_pack.cli.pushing import Push

__all__ = ["Push", "Snapshot", "fetch", "pull"]
