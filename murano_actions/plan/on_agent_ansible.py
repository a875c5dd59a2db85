"""An Ansible callback, which runs beside each playbook step.

Ansible forgets a notified handler when a playbook fails, and the next run finds nothing to change. So the
notifications are kept in a file until their play has ended, and a later run repeats those that are left.
"""

import json
import os
from pathlib import Path
from typing import Any, Dict, List  # noqa: UP035

from ansible.playbook.block import Block
from ansible.plugins.callback import CallbackBase

# ruff: noqa: UP006
# mypy: disable-error-code="import-not-found, misc"


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "overcloud_pack_step"
    CALLBACK_NEEDS_ENABLED = CALLBACK_NEEDS_WHITELIST = False

    def __init__(self) -> None:
        super().__init__()
        self._path = Path(os.environ["STEP_PROGRESS"])
        self._progress = json.loads(self._path.read_text())
        self._owed: Dict[str, List[str]] = self._progress["owed"]
        self._plays: List[str] = []
        self._current = ""

    def v2_playbook_on_start(self, playbook: Any) -> None:
        for play in playbook.get_plays():
            # Ansible's own localhost is in no group, and would lack the role's variables.
            if play.hosts in ("localhost", ["localhost"]):
                play.hosts = [os.environ["STEP_HOST"]]
            self._plays.append(play.get_name())

    def v2_playbook_on_play_start(self, play: Any) -> None:
        if self._current != play.get_name():
            self._owed.pop(self._current, None)
        self._current = play.get_name()
        self._save()
        # What a play owed under a name that it no longer has may be any play's.
        owners = [name for name in self._owed if name == self._current or name not in self._plays]
        handlers = sorted({handler for name in owners for handler in self._owed[name]})
        if handlers:
            task = {
                "name": "Notify the handlers that an earlier run left undone",
                "debug": {"msg": handlers},
                "changed_when": True,
                "notify": handlers,
            }
            context = {"variable_manager": play.get_variable_manager(), "loader": play.get_loader()}
            play.tasks = [*play.tasks, Block.load({"block": [task]}, play=play, **context)]

    def v2_runner_on_ok(self, result: Any) -> None:
        if result.is_changed():
            notify = result._task.notify or []
            names = {str(name) for name in ([notify] if isinstance(notify, str) else notify)}
            self._owed[self._current] = sorted({*self._owed.get(self._current, []), *names})
            self._progress["changed"] = True
            self._save()

    v2_runner_item_on_ok = v2_runner_on_ok

    def _save(self) -> None:
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(self._progress))
        draft.replace(self._path)
