"""RabbitMQ: one virtual host each for Heat, Mistral, the compute services and the murano agents."""

import json
import os
from collections.abc import Iterator
from typing import Any

from overcloud_pack.sandbox.rows import Process, Row, listens, logs, program
from overcloud_pack.sandbox.state import HOST, State

# Each user has the virtual host of its own name. The pack makes a user for each agent, as an administrator.
USER_TAGS = {"heat": "", "mistral": "", "compute": "", "murano": "administrator"}


def _definitions(state: State) -> dict[str, Any]:
    everything = {"configure": ".*", "write": ".*", "read": ".*"}
    return {
        "vhosts": [{"name": name} for name in USER_TAGS],
        "users": [
            {"name": name, "password": state.secret(f"rabbitmq-{name}"), "tags": tags}
            for name, tags in USER_TAGS.items()
        ],
        "permissions": [{"user": name, "vhost": name, **everything} for name in USER_TAGS],
    }


def rows(state: State) -> Iterator[Row]:
    folder = state.folder / "rabbitmq"
    epmd = program("epmd", "rabbitmq-server")
    epmd_port = state.port("epmd")
    yield Process(
        name="epmd",
        folder=folder,
        command=[epmd, "-address", HOST, "-port", str(epmd_port)],
        ports=["epmd"],
        ready=listens(epmd_port),
    )
    yield Process(
        name="rabbitmq",
        folder=folder,
        # Debian's wrapper of the same name, on the path, refuses ordinary users.
        command=[program("rabbitmq-server", "rabbitmq-server", "usr/lib/rabbitmq/bin")],
        files={
            "rabbitmq.conf": state.render("rabbitmq.conf"),
            "definitions.json": json.dumps(_definitions(state)),
            "enabled_plugins": "[rabbitmq_management].\n",
            "env.conf": "",
            "inetrc": "{lookup, [file]}.\n",  # No name server is ever asked.
        },
        env={
            "HOME": str(folder),
            "PATH": os.pathsep.join([str(epmd.parent), os.defpath]),
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
            "ERL_EPMD_ADDRESS": HOST,
            "ERL_EPMD_PORT": str(epmd_port),
            "ERL_INETRC": str(folder / "inetrc"),
            # The script then becomes the server, instead of its parent.
            "RABBITMQ_ALLOW_INPUT": "1",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-noinput +S 1:1 +stbt u +sbwt none +sbwtdcpu none "
            "+sbwtdio none +Q 8192 +P 65536",
            "RABBITMQ_NODENAME": "sandbox@localhost",
            "RABBITMQ_DIST_PORT": str(state.port("rabbitmq-cluster")),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(folder / "advanced.config"),
            "RABBITMQ_CONF_ENV_FILE": str(folder / "env.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "enabled_plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_LOGS": "-",
        },
        needs=["epmd"],
        ports=["rabbitmq", "rabbitmq-management", "rabbitmq-cluster"],
        ready=logs("Server startup complete"),
    )
