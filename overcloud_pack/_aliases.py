"""Old import paths. Importing one gives the very module that took its place."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "overcloud_pack.action": "overcloud_pack.framework.action",
    "overcloud_pack.cloud": "overcloud_pack.services.cloud",
    "overcloud_pack.credentials": "overcloud_pack.auth.credentials",
    "overcloud_pack.functions": "overcloud_pack.engine.functions",
    "overcloud_pack.host": "overcloud_pack.engine.executions",
    "overcloud_pack.inputs": "overcloud_pack.framework.inputs",
    "overcloud_pack.keystone": "overcloud_pack.services.keystone",
    "overcloud_pack.locking": "overcloud_pack.services.locking",
    "overcloud_pack.messages.records": "overcloud_pack.engine.records",
    "overcloud_pack.mistral_api": "overcloud_pack.services.mistral_api",
    "overcloud_pack.oversize": "overcloud_pack.framework.oversize",
    "overcloud_pack.queries": "overcloud_pack.isolation.queries",
    "overcloud_pack.service_errors": "overcloud_pack.services.service_errors",
    "overcloud_pack.swift": "overcloud_pack.services.swift",
    "overcloud_pack.template_checks": "overcloud_pack.agent_interface.template_checks",
    "overcloud_pack.yaml_values": "overcloud_pack.yaml_io.values",
    "tripleo_actions.operations.agents": "tripleo_actions.operations.deploying.agents",
    "tripleo_actions.operations.configuration": "tripleo_actions.operations.deploying.configuration",
    "tripleo_actions.operations.deployment": "tripleo_actions.operations.deploying.deployment",
    "tripleo_actions.operations.intake": "tripleo_actions.operations.editing.intake",
    "tripleo_actions.operations.legacy": "tripleo_actions.operations.editing.legacy",
    "tripleo_actions.operations.maintenance": "tripleo_actions.operations.keeping.maintenance",
    "tripleo_actions.operations.parameters": "tripleo_actions.operations.editing.parameters",
    "tripleo_actions.operations.preparation": "tripleo_actions.operations.deploying.preparation",
    "tripleo_actions.operations.removal": "tripleo_actions.operations.keeping.removal",
    "tripleo_actions.operations.revisions": "tripleo_actions.operations.editing.revisions",
    "tripleo_actions.operations.status": "tripleo_actions.operations.deploying.status",
    # Jobs in Mistral's database hold this name too.
    "overcloud_pack.watchdog": "overcloud_pack.engine.watchdog",
}


class _MovedModules(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.append(_MovedModules())
