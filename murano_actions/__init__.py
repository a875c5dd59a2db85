"""Murano execution plans, and calls to murano-agent over RabbitMQ."""

from overcloud_pack import _aliases  # noqa: F401
