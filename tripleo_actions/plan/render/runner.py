"""Renders in a process of its own, which serves one plan and then ends."""

import json
import pickle
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from cachetools import LRUCache

from overcloud_pack.errors import InternalError, Problem
from overcloud_pack.isolation import child
from tripleo_actions.errors import TemplateError
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.render.targets import Target

LIMITS = {
    "file_seconds": 5,
    "total_seconds": 60,
    "memory_bytes": child.MEMORY_BYTES,
    "file_bytes": 32 * 2**20,
    "total_bytes": 160 * 2**20,
    "includes": 10_000,
}

# The root template loops over every pair of a role and a network, so large plans get more time for a file.
_PAIRS_PER_EXTRA_SECOND = 300
_WORKER = Path(__file__).with_name("worker.py")
_COMPILED_BYTES = 32 * 2**20

_workers = threading.BoundedSemaphore(8)
# Bytecode by path and digest. Only workers load it.
_compiled: LRUCache[tuple[str, str | None], bytes] = LRUCache(_COMPILED_BYTES, getsizeof=len)
_compiled_lock = threading.Lock()


@dataclass
class Rendered:
    outputs: dict[str, bytes] = field(default_factory=dict)
    includes: set[str] = field(default_factory=set)
    """Every path that was looked up, found or not."""


def render(plan: Plan, targets: Sequence[Target], role_network_pairs: int = 0, **switches: bool) -> Rendered:
    """With `for_servers`, an undefined name is a fault and the last line break stays. Or `syntax_only`."""
    if not targets:
        return Rendered()
    file_seconds = LIMITS["file_seconds"] + role_network_pairs // _PAIRS_PER_EXTRA_SECOND
    limits = {**LIMITS, **switches, "file_seconds": min(file_seconds, LIMITS["total_seconds"])}
    # The worker moves its cap on time forward with each file.
    with _workers, child.start_child(_WORKER, LIMITS["total_seconds"], LIMITS["memory_bytes"]) as worker:
        return _Conversation(plan, targets, worker).run(limits)


class _Conversation:
    """We send pickles. The worker runs users' code, so it answers in lines of JSON, each with a body."""

    def __init__(self, plan: Plan, targets: Sequence[Target], worker: child.Child) -> None:
        self._plan, self._targets, self._worker, process = plan, targets, worker, worker.process
        self._requests, self._replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self._generated = {target.output for target in targets}
        self._rendered = Rendered()
        self._problems: dict[tuple[str | None, int | None], Problem] = {}

    def run(self, limits: dict[str, int]) -> Rendered:
        # One pickle keeps the lists shared, so a template's change to them shows in later ones.
        self._send(
            (limits, [(target.source, target.variables, target.role_as_name) for target in self._targets])
        )
        for target in self._targets:
            if not self._follow(target):
                break
        if self._problems:
            raise TemplateError("Templates cannot be generated", self._problems.values())
        return self._rendered

    def _follow(self, target: Target) -> bool:
        """Serve the worker until it is through with this target. Return whether it goes on."""
        while (line := self._replies.readline()).endswith(b"\n"):
            reply = json.loads(line)
            body = self._replies.read(reply["size"])
            if len(body) < reply["size"]:
                break
            if reply["kind"] == "read":
                self._send(self._template(reply["path"]))
            elif reply["kind"] == "compiled":
                self._keep_bytecode(reply["path"], body)
            elif reply["kind"] == "output":
                self._rendered.outputs[target.output] = body
                return True
            else:
                self._note(target.problem(reply["message"], reply["file"], reply["line"]))
                return not reply["fatal"]
        if not self._worker.has_hit_a_limit():
            raise InternalError(f"The rendering process ended early, at {target.source}.")
        self._note(target.problem("rendering is past the limit of time or memory"))
        return False

    def _note(self, problem: Problem) -> None:
        """A faulty line fails for every role, but is told once."""
        self._problems.setdefault((problem.file, problem.line), problem)

    def _template(self, path: str) -> tuple[bytes | None, bytes | None]:
        """The file's text and bytecode. A generated file exists only once this run has made it."""
        if path in self._generated:
            return self._rendered.outputs.get(path), None
        self._rendered.includes.add(path)
        with _compiled_lock:
            bytecode = _compiled.get((path, self._plan.digest(path)))
        return (None, bytecode) if bytecode else (self._plan.get(path), None)

    def _keep_bytecode(self, path: str, bytecode: bytes) -> None:
        if path not in self._generated and len(bytecode) <= _COMPILED_BYTES:
            with _compiled_lock:
                _compiled[path, self._plan.digest(path)] = bytecode

    def _send(self, value: Any) -> None:
        # A worker that has died is noticed at the next read.
        with suppress(BrokenPipeError):
            pickle.dump(value, self._requests)
            self._requests.flush()
