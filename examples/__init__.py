"""Example plans, shipped as ``overcloud_pack.examples``."""
