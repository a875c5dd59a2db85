"""Creating the 11.6.0 tree beside a bare upload of its files, on whichever store the sandbox has."""

import statistics
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import click
from swiftclient.client import Connection

from overcloud_pack.sandbox import Sandbox
from tests import trees
from tests.bench.agent_calls import seconds
from tests.support.project import Project
from tripleo_actions.plan.archives import archive

RELEASE = "11.6.0"
# As many as `swift upload` has.
BARE_THREADS = 10


def bare_upload(project, container, files):
    local, token = threading.local(), project.cloud.session.get_token()

    def put(path):
        if not hasattr(local, "connection"):
            local.connection = Connection(preauthurl=project.swift.url, preauthtoken=token)
        local.connection.put_object(container, path, files[path])

    project.swift.put_container(container)
    with ThreadPoolExecutor(BARE_THREADS) as pool:
        list(pool.map(put, files))


def compare(project, rounds):
    """The median seconds of a create, and of a bare upload of the files that it leaves in the container."""
    url = project.source(trees.archive(RELEASE).read_bytes())
    creates, uploads = [], []
    for _ in range(rounds):
        name = f"bench-{uuid.uuid4().hex[:8]}"
        creates.append(seconds(lambda name=name: project.create(name, source_url=url)))
        files = project.export(name)
        assert files.keys() >= archive.read_folder(trees.tree(RELEASE)).keys()
        assert files.keys() == {entry.name for entry in project.swift.listing(name)}
        uploads.append(seconds(lambda name=name, files=files: bare_upload(project, f"{name}.bare", files)))
        project.run("tripleo.plan.delete", container=name)
        project.swift.remove_container(f"{name}.bare")
    return statistics.median(creates), statistics.median(uploads)


@click.command()
@click.option("--rounds", default=3, show_default=True)
def main(rounds):
    """Print medians. Exits with 1 if the create is the slower."""
    sandbox = Sandbox()
    sandbox.up()
    create, bare = compare(Project.on_services(sandbox.session()), rounds)
    print(f"On {sandbox.shape.store}, create takes {create:.1f} s, and a parallel bare upload {bare:.1f} s.")
    if create > bare:
        raise click.ClickException("Missed: create is slower than a bare upload.")


if __name__ == "__main__":
    main()
