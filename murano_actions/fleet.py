"""The agents of a project, as plans use them: see overcloud_pack.agent_interface.fleet."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import cache, partial

from murano_actions import provisioning
from murano_actions.broker import link as broker
from murano_actions.broker.addresses import make_address
from murano_actions.calls import outcomes
from murano_actions.calls.single_call import Calls
from murano_actions.calls.window import Window, call_of
from murano_actions.config import settings
from murano_actions.errors import BrokerUnavailable
from murano_actions.plan import building, programs, replies, sending
from murano_actions.plan.checks import Plan
from murano_actions.plan.cutting import Mask
from murano_actions.storage import Storage
from overcloud_pack.agent_interface.agent_work import Attempt, Files, Job, Probe, Program, Work
from overcloud_pack.agent_interface.fleet import Slice, UserData
from overcloud_pack.caching import cached_property
from overcloud_pack.services.cloud import Cloud

_WORKERS = 4
_LATE_RESULT_BYTES = 100_000


class AgentFleet:
    def __init__(self, cloud: Cloud) -> None:
        self._unproved = cloud

    @cached_property
    def _cloud(self) -> Cloud:
        Storage(self._unproved.swift).prove_right_to_write()
        return self._unproved

    def agents(self) -> Collection[str]:
        if not settings.management_url:
            # A plan without servers needs no broker. Work on an agent that is listed here will ask for one.
            return Storage(self._unproved.swift).list_agents()
        return set(provisioning.list_agent_names(self._cloud.project_id))

    def provision(self, agents: Collection[str]) -> dict[str, UserData]:
        listed = list(agents)
        shares = filter(None, (listed[start::_WORKERS] for start in range(_WORKERS)))
        with self._lock(agents), ThreadPoolExecutor(_WORKERS) as pool:
            made = pool.map(partial(provisioning.provision_servers, self._cloud), shares)
            return {agent: user_data for share in made for agent, user_data in share.items()}

    def stored_user_data(self, agents: Collection[str]) -> dict[str, UserData]:
        with ThreadPoolExecutor(_WORKERS) as pool:
            found = pool.map(Storage(self._unproved.swift).user_data, agents)
            return {agent: stored for agent, stored in zip(agents, found, strict=True) if stored}

    def connected(self, agents: Collection[str]) -> Collection[str]:
        return provisioning.find_connected(self._cloud.project_id, agents)

    def deprovision(self, agents: Collection[str]) -> None:
        with self._lock(agents), ThreadPoolExecutor(_WORKERS) as pool:
            list(pool.map(partial(provisioning.remove, self._cloud), agents))

    def _lock(self, agents: Collection[str]) -> AbstractContextManager[None]:
        """One lock for all of a plan's agents, whose names begin with the plan's."""
        return self._cloud.swift.hold_lock(f"the agents of plan {min(agents, default='').partition('.')[0]}")

    def advance(self, work: Work, job: Job, attempts: Mapping[str, Attempt], part: Slice) -> None:
        if not attempts:
            return
        parse = cache(building.parse)

        def plan_for(agent: str) -> Plan:
            if isinstance(work, Probe):
                return sending.IDENTIFY
            if isinstance(work, Program):
                return programs.plan(work, agent)
            if isinstance(work, Files):
                return programs.plan_file(work.by_agent[agent])
            return building.prepare(
                parse(work.content, work.path), work.read_resource, work.parameters[agent]
            )

        Window(self._cloud, job, plan_for, probes=isinstance(work, Probe)).advance(attempts, part)

    def collect_late(self, attempts: Collection[tuple[str, Attempt]], mask: Mask = None) -> None:
        if not attempts:
            return
        calls, storage = Calls(self._cloud), Storage(self._cloud.swift)
        # Without the broker, the replies that were stored earlier still count.
        with suppress(BrokerUnavailable), broker.connect() as link:
            for address in {make_address(self._cloud.project_id, agent) for agent, _ in attempts}:
                for delivery in link.replies(address, 0, 0) if link.inspect(address.results) else ():
                    source = replies.read_source(delivery.body, delivery.message_id)
                    if calls.keep_for_owner(source, delivery, address):
                        link.acknowledge(delivery)
        for agent, attempt in attempts:
            call = call_of(agent, attempt)
            if (reply := calls.find_stored_reply(call)) is not None:
                outcomes.close(attempt, call, reply, storage, _LATE_RESULT_BYTES, mask)
