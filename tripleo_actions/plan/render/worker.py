"""The rendering process: sandboxed Jinja2 under the kernel's limits.

runner.py starts this file as a script. It imports nothing of the pack, so that it starts quickly.
"""

import json
import marshal
import math
import pickle
import posixpath
import resource
import signal
import sys
import time
import traceback
from collections.abc import MutableMapping
from types import CodeType
from typing import Any, NoReturn

import jinja2
from jinja2.loaders import split_template_path
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

_MAX_POWER_BITS = 10_000
_MAX_MESSAGE_LENGTH = 500
_MAX_PATH_LENGTH = 1024
_DICT_ATTRIBUTES = frozenset(dir(dict))


class _Exhausted(BaseException):
    """Ends the whole run. It is no Exception, since Jinja2 swallows those while it compiles."""


class _RoleName(str):
    """Prints as the role's name, for old templates, and has the role's keys, for new ones."""

    _role: dict[str, Any]

    @classmethod
    def _of(cls, role: dict[str, Any]) -> "_RoleName":
        name = cls(role["name"])
        name._role = role
        return name

    def __getitem__(self, key: Any) -> Any:
        return self._role[key] if isinstance(key, str) else super().__getitem__(key)

    def __contains__(self, key: Any) -> bool:
        return key in self._role or super().__contains__(key)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._role, name)


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})
    max_length: int

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Most of a rendering is `network.name`, which Jinja2 finds only after a failed getattr.
        if type(obj) is dict and attribute in obj and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """Refuse at once what would otherwise run into the limits of time and memory."""
        match operator, left, right:
            case "**", int(), int() if (left.bit_length() - 1) * right > _MAX_POWER_BITS:
                raise OverflowError(f"a power is over the limit of {_MAX_POWER_BITS} bits")
            case ("*", str() | list() | tuple() as items, int(times)) | (
                "*",
                int(times),
                str() | list() | tuple() as items,
            ) if len(items) * times > self.max_length:
                raise OverflowError(f"a repetition is over the limit of {self.max_length} items")
        return super().call_binop(context, operator, left, right)


class _PlanLoader(jinja2.BaseLoader):
    """Asks the runner for files. Includes are looked up beside the source, then at the plan's root."""

    def __init__(self, max_paths: int) -> None:
        self.folder = ""
        self._max_paths = max_paths
        self._code: dict[str, CodeType | None] = {}

    def load(
        self, environment: jinja2.Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        relative = "/".join(split_template_path(name))
        for path in (posixpath.join(self.folder, relative), relative):
            if len(path) <= _MAX_PATH_LENGTH and (template := self.template(environment, path, globals)):
                return template
        raise jinja2.TemplateNotFound(name)

    def template(
        self, environment: jinja2.Environment, path: str, names: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template | None:
        if path not in self._code:
            if len(self._code) >= self._max_paths:
                raise _Exhausted(f"over {self._max_paths} sources and includes were looked up")
            self._code[path] = self._fetch(environment, path)
        code = self._code[path]
        if code is None:
            return None
        return jinja2.Template.from_code(environment, code, names or environment.make_globals(None))

    def _fetch(self, environment: jinja2.Environment, path: str) -> CodeType | None:
        _send_reply("read", path=path)
        content, bytecode = pickle.load(sys.stdin.buffer)
        code: CodeType | None = None
        if bytecode:
            code = marshal.loads(bytecode)
        elif content is not None:
            code = environment.compile(_decode_text(content, path), path, path)
            _send_reply("compiled", marshal.dumps(code), path=path)
        return code


class _Renderer:
    def __init__(self, limits: dict[str, int]) -> None:
        self._limits = limits
        self._total_bytes = 0
        self._loader = _PlanLoader(limits["includes"])
        # No cache of templates: a name means another file in each folder, and an import holds state.
        self._sandbox = _Sandbox(loader=self._loader, cache_size=0)
        if limits.get("for_servers"):
            self._sandbox.undefined, self._sandbox.keep_trailing_newline = jinja2.StrictUndefined, True
        self._sandbox.max_length = limits["file_bytes"]
        self._sandbox.globals["raise"] = _raise

    def render(self, source: str, variables: dict[str, Any]) -> bytes:
        self._start_clock()
        try:
            self._loader.folder = posixpath.dirname(source)
            template = self._loader.template(self._sandbox, source)
            assert template is not None
            return b"" if self._limits.get("syntax_only") else self._make_output(template, variables)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _make_output(self, template: jinja2.Template, variables: dict[str, Any]) -> bytes:
        file_bytes, total_bytes = self._limits["file_bytes"], self._limits["total_bytes"]
        output = bytearray()
        chunks = template.root_render_func(template.new_context(variables))
        for chunk in chunks:
            output += chunk.encode()
            if len(output) > file_bytes:
                # Raised inside the template, it tells the line.
                chunks.throw(_Exhausted(f"the output is over the limit of {file_bytes} bytes"))  # type: ignore[attr-defined]
        self._total_bytes += len(output)
        if self._total_bytes > total_bytes:
            raise _Exhausted(f"all outputs together are over the limit of {total_bytes} bytes")
        return bytes(output)

    def _start_clock(self) -> None:
        """Count processor time, so that a busy machine fails no plan."""
        file_seconds, total_seconds = self._limits["file_seconds"], self._limits["total_seconds"]
        used = time.process_time()

        def expire(*_: object) -> NoReturn:
            raise _Exhausted(f"rendering is over the limit of {file_seconds} s for one file")

        if used > total_seconds:
            raise _Exhausted(f"rendering is over the limit of {total_seconds} s for all files")
        signal.signal(signal.SIGPROF, expire)
        signal.setitimer(signal.ITIMER_PROF, file_seconds)
        # The kernel ends what is stuck in C code, where no handler runs.
        _limit(resource.RLIMIT_CPU, math.ceil(used + file_seconds) + 1)


def _raise(message: object) -> NoReturn:
    raise jinja2.TemplateRuntimeError(str(message))


def _decode_text(content: bytes, path: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise jinja2.TemplateSyntaxError("not UTF-8 text", line, path) from None


def _place(error: BaseException) -> tuple[str | None, int | None]:
    """The innermost template and line."""
    if isinstance(error, jinja2.TemplateSyntaxError):
        return error.name, error.lineno
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if template := frame.f_globals.get("__jinja_template__"):
            return template.name, template.get_corresponding_lineno(line)
    return None, None


def _describe_cause(error: BaseException, limits: dict[str, int]) -> str:
    match error:
        case jinja2.TemplateNotFound():
            return (
                f"cannot include {error.name!r}: the plan has no such file beside the source or at its root"
            )
        case jinja2.TemplateError():
            return str(error.message)
        case MemoryError():
            return f"rendering is over the limit of {limits['memory_bytes']} bytes of memory"
        case RecursionError():
            return "includes, macros or expressions are nested past the limit"
    return str(error) or type(error).__name__


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard))


def _send_reply(kind: str, body: bytes = b"", **fields: object) -> None:
    """Write one whole reply, with the clock's signal held back meanwhile."""
    line = json.dumps({"kind": kind, "size": len(body), **fields}).encode() + b"\n"
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])
    sys.stdout.buffer.writelines([line, body])
    sys.stdout.buffer.flush()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])


def _main() -> None:
    limits, jobs = pickle.load(sys.stdin.buffer)
    renderer = _Renderer(limits)
    for source, variables, role_as_name in jobs:
        try:
            if role_as_name:
                variables["role"] = _RoleName._of(variables["role"])
            output = renderer.render(source, variables)
        except (Exception, _Exhausted) as error:
            traceback.clear_frames(error.__traceback__)
            file, line = _place(error)
            fatal = isinstance(error, _Exhausted | MemoryError)
            message = _describe_cause(error, limits)[:_MAX_MESSAGE_LENGTH].encode(errors="replace").decode()
            _send_reply("problem", message=message, file=file, line=line, fatal=fatal)
            if fatal:
                return
        else:
            _send_reply("output", output)


if __name__ == "__main__":
    _main()
