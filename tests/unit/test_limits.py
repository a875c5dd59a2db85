"""Each stated limit, at its real size, in a process that is capped in memory and processor time."""

import gzip
import multiprocessing
import resource
import tarfile
from concurrent.futures import ProcessPoolExecutor

import pytest

from murano_actions.plan import building
from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.heat.request import stack_request
from tripleo_actions.plan import render
from tripleo_actions.plan.archives import archive

MOST_BYTES = 700 * 2**20
MOST_SECONDS = 20
MIB = 2**20


def header(name, size=0):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def rendered(text, roles=1):
    listed = [{"name": f"R{n}"} for n in range(roles)]
    render.generate(plan_of({"roles_data.yaml": listed, "a.role.j2.yaml": text.encode()}))


def prepared(resource_bytes=1, **more):
    scripts = {"run": {"Type": "Application", "EntryPoint": "run.sh"}}
    template = {"FormatVersion": "2.0.0", "Body": "return run()", "Scripts": scripts, **more}
    building.prepare(yaml_io.Document("t", template), lambda _: b"x" * resource_bytes, {"big": "x" * MIB})


def chain(length):
    links = {f"{n}.yaml": {"resources": {"r": {"type": f"{n + 1}.yaml"}}} for n in range(length)}
    stack_request.build(plan_of(links, template="0.yaml"), "https://swift.example.org/v1/account")


# Gzip members may be joined, which makes a large archive cheaply.
FILES_OF_TEN_MIB = [gzip.compress(header(f"f{n}", 10 * MIB)) for n in range(100)]
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
CASES = {
    "archive size": (lambda: archive.unpack(b"\x1f\x8b" + bytes(128 * MIB)), "134217728 bytes"),
    "unpacked size": (
        lambda: archive.unpack(gzip.compress(bytes(10 * MIB), 1).join(FILES_OF_TEN_MIB)),
        "268435456 bytes",
    ),
    "file count": (lambda: archive.unpack(b"".join(header(f"f{n}") for n in range(60_000))), "50000 files"),
    "YAML size": (lambda: yaml_io.load("a" * 9 * MIB, "f"), "8388608 bytes"),
    "YAML depth": (lambda: yaml_io.load("[" * MIB, "f"), "100 levels"),
    "YAML values": (lambda: yaml_io.load("- {}\n" * MIB, "f"), "500000 values"),
    "YAML aliases": (lambda: yaml_io.load(LAUGHS, "f"), "aliases expanded"),
    "YAML aliased text": (lambda: yaml_io.load(f"- &a {'x' * MIB}\n" + "- *a\n" * 9999, "f"), "aliases"),
    "render time": (lambda: rendered("{% for _ in range(99999) %}" * 3 + "{% endfor %}" * 3), "5 s"),
    "render output": (lambda: rendered("{% for _ in range(9999) %}{{ 'x' * 99999 }}{% endfor %}"), "output"),
    "all outputs": (lambda: rendered("{{ 'x' * 9999999 }}", roles=100), "all outputs"),
    "reference depth": (lambda: chain(1000), "50 files deep"),
    "execution plan's files": (lambda: prepared(30 * MIB), "12582912 bytes"),
    "execution plan's values": (lambda: prepared(Parameters={"a": ["$big"] * 9999}), "12582912 bytes"),
}


def refusal(case):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    with pytest.raises(PackError) as raised:
        CASES[case][0]()
    return raised.value.to_dict()


@pytest.mark.sweep
@pytest.mark.parametrize("case", CASES)
def test_the_refusal_names_the_limit(case):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        error = pool.submit(refusal, case).result()
    assert error["code"] in ("LimitExceeded", "TemplateError")
    assert CASES[case][1] in error["message"]
