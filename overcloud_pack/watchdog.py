"""Jobs in Mistral's database name `overcloud_pack.watchdog.look`, so that name stays."""

from overcloud_pack.engine.watchdog import look as look
