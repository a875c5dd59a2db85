"""Horizon with mistral-dashboard, in a Python environment of its own."""

from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, constraints, pip, python
from overcloud_pack.sandbox.state import HOST, State, cache_folder

PACKAGES = ("horizon", "mistral-dashboard", "cheroot", "whitenoise")
MODULES = ("local_settings.py", "sandbox_settings.py", "sandbox_wsgi.py")


def rows(state: State) -> Iterator[Row]:
    installation = cache_folder() / "horizon"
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
    env = {"DJANGO_SETTINGS_MODULE": "sandbox_settings"}
    previous = "horizon-packages"
    for task, option in (("collectstatic", "--noinput"), ("compress", "--force")):
        yield Step(
            name=f"horizon-{task}",
            folder=folder,
            command=[interpreter, "-m", "django", task, option],
            files=files | constraints(),
            env=env,
            needs=[previous],
        )
        previous = f"horizon-{task}"
    yield Process(
        name="horizon",
        folder=folder,
        command=[interpreter, "-m", "cheroot", "--bind", f"{HOST}:{state.port('horizon')}", "sandbox_wsgi"],
        files=files,
        env=env,
        needs=[previous],
        ports=["horizon"],
        ready=answers(state.url("horizon", "/auth/login/")),
    )
