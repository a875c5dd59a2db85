"""The workbooks, shipped as ``overcloud_pack.workbooks``."""
