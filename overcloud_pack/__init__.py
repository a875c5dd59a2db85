"""What the TripleO and Murano actions share, the command line and the sandbox."""

from overcloud_pack import _aliases  # noqa: F401
