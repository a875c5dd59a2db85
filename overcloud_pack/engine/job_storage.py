"""Mistral's default scheduler stores the caller's context, catalog and all, with every job."""

from overcloud_pack.errors import Misconfigured

# What a TEXT column holds on MariaDB and MySQL.
_TEXT_BYTES = 65_535


def require_room_for_context() -> None:
    """Refuse at the start what would otherwise fail with a database error, or hang at the first retry."""
    import sqlalchemy
    from mistral import context, utils
    from mistral.db.sqlalchemy import base
    from oslo_config import cfg

    database = base.get_engine()
    if database.dialect.name not in ("mysql", "mariadb") or cfg.CONF.scheduler_type != "default":
        return
    size = len(utils.to_json_str(context.RpcContextSerializer().serialize_context(context.ctx())).encode())
    if size <= _TEXT_BYTES:
        return
    columns = sqlalchemy.inspect(database).get_columns("scheduled_jobs_v2")
    if any(column["name"] == "auth_ctx" and type(column["type"]).__name__ == "TEXT" for column in columns):
        raise Misconfigured(
            f"With this cloud's service catalog, Mistral's scheduler would store {size} bytes in a column "
            f"that holds {_TEXT_BYTES}. Run this in Mistral's database: "
            "ALTER TABLE scheduled_jobs_v2 MODIFY auth_ctx MEDIUMTEXT;"
        )
