"""One OpenStack release's Mistral with the pack, in a Python environment of their own."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from overcloud_pack.sandbox.choices import RELEASES
from overcloud_pack.sandbox.rows import Row, Step, constraints, launcher, program, python
from overcloud_pack.sandbox.state import SandboxError, Shape, compute_installation_id, find_cache_folder

DRIVERS = ("PyMySQL", "psycopg2-binary", "redis", "etcd3gw", "setuptools<80")
CHECKOUT = Path(__file__).resolve().parents[3]
PINS = Path(__file__).resolve().parents[1] / "releases"


def environment(shape: Shape) -> Path:
    # The pack is installed there as a link to this checkout, so no other checkout can share it.
    return (
        find_cache_folder() / f"mistral-{shape.mistral}-python{_version(shape)}-{compute_installation_id()}"
    )


def _version(shape: Shape) -> str:
    return shape.python or "{}.{}".format(*sys.version_info)


def _interpreter(shape: Shape) -> Path:
    if not shape.python:
        return python()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv").resolve()
    folders = f"{pyenv.relative_to('/')}/versions/{shape.python}.*/bin"
    return program(f"python{shape.python}", f"python{shape.python}", folders)


def rows(shape: Shape) -> Iterator[Row]:
    if shape.mistral not in RELEASES:
        return
    if not (CHECKOUT / "setup.cfg").exists():
        raise SandboxError("Another release of Mistral needs a checkout of the pack. Start it with ./run.")
    folder = environment(shape)
    pinned = PINS / f"{shape.mistral}.txt"
    pins = {"constraints.txt": pinned.read_text()} if pinned.exists() else constraints()
    yield Step(
        name="mistral-environment",
        folder=folder,
        command=[_interpreter(shape), "-m", "venv", "--without-pip", folder],
    )
    yield Step(
        name="mistral-packages",
        folder=folder,
        command=launcher("install", f"mistral=={RELEASES[shape.mistral]}", *DRIVERS),
        files=pins,
        needs=["mistral-environment"],
    )
    yield Step(
        name="mistral-pack",
        folder=folder,
        command=launcher("install", "--editable", CHECKOUT),
        files=pins,
        needs=["mistral-packages"],
        version=(CHECKOUT / "setup.cfg").read_text(),
    )
