"""Old import paths. Importing one gives the very module that took its place."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "overcloud_pack.host": "overcloud_pack.engine.executions",
    "overcloud_pack.messages.records": "overcloud_pack.engine.records",
    # Jobs in Mistral's database hold this name too.
    "overcloud_pack.watchdog": "overcloud_pack.engine.watchdog",
}


class _MovedModules(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.append(_MovedModules())
