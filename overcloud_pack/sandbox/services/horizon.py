"""Horizon with mistral-dashboard and the Plans panel, in a Python environment of its own."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, constraints, pip, python
from overcloud_pack.sandbox.state import HOST, State, find_cache_folder

PACKAGES = ("horizon", "mistral-dashboard", "cheroot", "whitenoise")
MODULES = ("local_settings.py", "sandbox_settings.py", "sandbox_wsgi.py")
PACK_FOLDER = Path(__file__).resolve().parents[3]


def rows(state: State) -> Iterator[Row]:
    installation = find_cache_folder() / "horizon"
    interpreter = installation / "bin/python"
    yield Step(
        name="horizon-environment",
        folder=installation,
        command=[python(), "-m", "venv", "--without-pip", installation],
    )
    yield Step(
        name="horizon-packages",
        folder=installation,
        command=pip("--python", interpreter, "install", "--constraint=constraints.txt", *PACKAGES),
        files=constraints(),
        needs=["horizon-environment"],
    )
    folder = state.folder / "horizon"
    files = {name: state.render(f"horizon/{name}") for name in MODULES}
    env = {"DJANGO_SETTINGS_MODULE": "sandbox_settings", "PACK_FOLDER": str(PACK_FOLDER)}
    previous = "horizon-packages"
    for task, option in (("collectstatic", "--noinput"), ("compress", "--force")):
        yield Step(
            name=f"horizon-{task}",
            folder=folder,
            command=[interpreter, "-m", "django", task, option],
            files=files | constraints(),
            env=env,
            needs=[previous],
            version=_digest("overcloud_dashboard/static") if task == "collectstatic" else "",
        )
        previous = f"horizon-{task}"
    yield Process(
        name="horizon",
        folder=folder,
        command=[interpreter, "-m", "cheroot", "--bind", f"{HOST}:{state.port('horizon')}", "sandbox_wsgi"],
        files=files,
        env=env,
        needs=[previous],
        version=_digest("overcloud_dashboard", "overcloud_pack/client"),
        ports=["horizon"],
        ready=answers(state.url("horizon", "/auth/login/")),
    )


def _digest(*folders: str) -> str:
    """So that `sandbox up` takes up a changed panel."""
    paths = sorted(path for folder in folders for path in (PACK_FOLDER / folder).rglob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.suffix != ".pyc")).hexdigest()
