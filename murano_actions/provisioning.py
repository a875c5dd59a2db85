"""Makes, lists and removes a project's agents. An agent exists as long as its broker user does."""

import secrets
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Any

from murano_actions import boot, config
from murano_actions.broker import link as broker
from murano_actions.broker import signing, tls, users
from murano_actions.broker.addresses import Address, make_address, make_user_prefix, read_existing_agents
from murano_actions.broker.link import Link, QueueState
from murano_actions.config import GROUP, settings
from murano_actions.errors import AgentInUse
from murano_actions.storage import Identity, Storage
from overcloud_pack import results
from overcloud_pack.agent_interface.fleet import UserData
from overcloud_pack.agent_interface.owners import find_plan_of
from overcloud_pack.errors import Forbidden, NotFound, suggest_name
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.object_store.base import ObjectStore


def provision(cloud: Cloud, agent: str, system: boot.OperatingSystem) -> results.Provisioned:
    Storage(cloud.swift).prove_right_to_write()
    with broker.connect() as link, lock_agent(cloud.swift, agent):
        agent_conf, made = _provision(cloud, link, agent, system)
    return {
        "agent": agent,
        "agent_conf": Storage(cloud.swift).save_agent_file(agent, "agent.conf", agent_conf),
        "user_data": made.reference,
        "message": f"Agent {agent} is provisioned. Boot its server with the user data.",
    }


def provision_servers(cloud: Cloud, agents: Collection[str]) -> dict[str, UserData]:
    """The agents of Linux servers, which need only their user data. The caller holds a lock on them all."""
    with broker.connect() as link:
        return {agent: _provision(cloud, link, agent, "linux")[1] for agent in agents}


def _provision(cloud: Cloud, link: Link, agent: str, system: boot.OperatingSystem) -> tuple[str, UserData]:
    address, user = _require_own_address(cloud, agent)
    storage = Storage(cloud.swift)
    # The password is kept, so that a repeat does not lock out the server that has it.
    stored = storage.identity(agent)
    identity = stored or Identity(password=secrets.token_hex(24))
    files = boot.boot_files(_make_agent_settings(address, user, identity.password), system)
    if not stored:
        storage.save_identity(agent, identity)
    users.put(user, identity.password, address)
    link.declare(address)
    reference = storage.save_agent_file(agent, "user-data", files.user_data)
    return files.config, UserData(reference, files.user_data)


def deprovision(cloud: Cloud, agent: str) -> results.Outcome:
    Storage(cloud.swift).prove_right_to_write()
    if plan := find_plan_of(cloud, agent):
        raise AgentInUse(
            f"A server of plan {plan} has agent {agent}, and could never be configured again without it. "
            "The plan removes the agent with its server: scale the role down, or undeploy the plan."
        )
    with lock_agent(cloud.swift, agent):
        return {
            "message": f"Agent {agent} is removed."
            if remove(cloud, agent)
            else f"There was no agent {agent}."
        }


def remove(cloud: Cloud, agent: str) -> bool:
    """Returns whether there was such an agent."""
    address, user = _require_own_address(cloud, agent)
    with broker.connect() as link:
        # The user goes first: while it exists, a waiting call would make the queues again.
        existed = users.delete(user)
        link.delete(address)
        Storage(cloud.swift).delete_agent(agent)
    return existed


def list_agents(cloud: Cloud) -> list[dict[str, Any]]:
    Storage(cloud.swift).prove_right_to_write()
    names = list_agent_names(cloud.project_id)
    connected = find_connected(cloud.project_id, names)
    return [{"name": name, "connected": name in connected} for name in names]


def find_connected(project_id: str, agents: Collection[str]) -> set[str]:
    with broker.connect() as link:
        queues = {agent: link.inspect(make_address(project_id, agent).plans) for agent in agents}
    return {agent for agent, queue in queues.items() if queue and queue.consumers}


def ensure_queues(link: Link, project_id: str, address: Address) -> tuple[QueueState, bool]:
    """The state of the agent's input queue, and whether a deleted queue had to be made again."""
    queue = link.inspect(address.plans)
    if queue and link.inspect(address.results):
        link.route_results(address)
        return queue, False
    if address.user and not users.exists(address.user):
        nearest = suggest_name(address.agent, list_agent_names(project_id))
        raise NotFound(f"This project has no agent {address.agent}{nearest}. Provision it first.")
    link.declare(address)
    return queue or QueueState(messages=0, consumers=0), True


def lock_agent(store: ObjectStore, agent: str) -> AbstractContextManager[None]:
    return store.hold_lock(f"agent {agent}")


def list_agent_names(project_id: str) -> list[str]:
    prefix = make_user_prefix(project_id)
    return sorted(
        {
            *(user.removeprefix(prefix) for user in users.list_starting_with(prefix)),
            *read_existing_agents(project_id),
        }
    )


def _require_own_address(cloud: Cloud, agent: str) -> tuple[Address, str]:
    address = make_address(cloud.project_id, agent)
    if address.user is None:
        raise Forbidden(f"Murano set up agent {agent}. To change it, edit existing_agents in [{GROUP}].")
    return address, address.user


def _make_agent_settings(address: Address, user: str, password: str) -> boot.AgentSettings:
    if uses_tls := tls.is_used():
        tls.require_authority()
    ca_certs = config.read_file_content("ca_certs") if uses_tls else None
    return boot.AgentSettings(
        host=settings.guest_host or settings.host,
        port=settings.guest_port or tls.choose_port(),
        virtual_host=settings.virtual_host,
        login=user,
        password=password,
        plans=address.plans,
        results=address.results,
        ssl=uses_tls,
        ca_certs=ca_certs.decode() if ca_certs else None,
        engine_key=signing.export_public_key(),
        source=settings.agent_source,
    )
