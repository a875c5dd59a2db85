"""A small, real OpenStack on loopback, for the demo and the tests."""

from overcloud_pack.sandbox.control import ProcessStatus, Sandbox
from overcloud_pack.sandbox.state import SandboxError, Shape

__all__ = ["ProcessStatus", "Sandbox", "SandboxError", "Shape"]
