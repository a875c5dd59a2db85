"""The types of what the client returns."""

from overcloud_pack.results import *  # noqa: F403
