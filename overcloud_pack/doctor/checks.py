"""The checks, in the order in which they run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from overcloud_pack.client import ClientError
from overcloud_pack.doctor import node_checks, service_checks, trials
from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import Installation
from overcloud_pack.engine import wording


@dataclass(frozen=True)
class Check:
    name: str
    find: Callable[[Installation], Iterator[Finding]]
    asks_nodes: bool = True
    needs: tuple[str, ...] = ()
    """After a fault in one of these checks, this one would only fail for the same reason."""
    is_for_operators: bool = False
    """Whether it is about setting up the cloud's Mistral, which a local engine does by itself."""

    def run(self, installation: Installation) -> list[Finding]:
        if self.asks_nodes and not installation.inventory.nodes:
            return [
                Finding("Not checked, since no node answered.", "Mend the actions first.", is_fault=False)
            ]
        try:
            return list(self.find(installation))
        except ClientError as error:
            if wording.means_unknown_function(str(error)):
                cure = 'Restart the engines. If it stays, their log has the cause after "Could not load".'
                return [Finding(str(error), cure)]
            return [Finding(str(error), "See that the service runs and is in the catalog, and read its log.")]


CHECKS = (
    Check("workbooks", service_checks.check_workbooks, asks_nodes=False, is_for_operators=True),
    Check("actions", node_checks.check_actions, asks_nodes=False),
    Check("release", node_checks.check_release, is_for_operators=True),
    Check("sealing key", node_checks.check_sealing_key, is_for_operators=True),
    Check("endpoints", service_checks.check_endpoints),
    Check("region", service_checks.check_region, needs=("actions", "endpoints"), is_for_operators=True),
    Check("object store", trials.try_object_store, needs=("actions", "endpoints")),
    Check("workflows", trials.try_workflows, needs=("workbooks", "actions", "sealing key", "endpoints")),
    Check("trusts", service_checks.check_trusts, is_for_operators=True),
    Check("lock service", service_checks.check_lock_service, is_for_operators=True),
    Check("heartbeats", node_checks.check_heartbeats, is_for_operators=True),
    Check("result size", node_checks.check_result_size, is_for_operators=True),
    Check("heat request size", service_checks.check_heat_request_size, asks_nodes=False),
    Check("cron", service_checks.check_cron, asks_nodes=False, is_for_operators=True),
    Check("messages", service_checks.check_messages, is_for_operators=True),
    Check("agents' broker", service_checks.check_agents_broker, needs=("actions", "endpoints")),
)
