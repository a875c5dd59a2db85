"""The steps of the demo."""

import json
import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any

import click
from swiftclient.client import Connection

from overcloud_pack import swift_references
from overcloud_pack.cli.errors import describe_failure
from overcloud_pack.cli.output.printing import print_diff
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import get_own_command, say
from overcloud_pack.client.jobs import DEPLOYMENT, PLANS
from overcloud_pack.sandbox import Sandbox
from overcloud_pack.sandbox.agent import Agent
from overcloud_pack.sandbox.rows import direct_http
from tripleo_actions.plan.archives import archive

PLAN = "demo-cluster"
COPY = "demo-cluster-imported"
FIRST_NODES = ("Seed-0", "Member-0", "Member-1")
LATER_NODE = "Member-2"
SOURCES = "demo.sources"


class Tour:
    def __init__(self) -> None:
        self._began = time.monotonic()
        with show_spinner("Starting the sandbox") as show:
            self._sandbox = Sandbox(progress=show)
            self._sandbox.up()
        self._client = self._sandbox.client()

    def take(self, keep: bool) -> None:
        click.echo(
            f'\nTo type the commands below yourself, first run: eval "$({get_own_command()} sandbox env)"'
        )
        self._remove("Remove what the last demo left")
        self._create()
        self._deploy("Deploy it through Heat, and configure the servers through their agents", FIRST_NODES)
        self._grow()
        self._release()
        self._export_and_import()
        if not keep:
            self._remove("Remove it all, so that the commands above can be run again")
        click.echo(f"\nDone in {time.monotonic() - self._began:.0f} s.")
        say(f"The sandbox is still running. Stop it with: {get_own_command()} sandbox down")

    def _create(self) -> None:
        _print_heading("Create a plan, and generate its templates from two roles and two networks")
        folder = Path(str(resources.files("overcloud_pack.examples"))) / "cluster"
        swift = Connection(session=self._client.session)
        sources = self._client.ensure_container(SOURCES)
        swift.put_object(sources, "cluster.tar.gz", archive.pack(archive.read_folder(folder)))
        url = swift_references.to(sources, "cluster.tar.gz")
        created = self._run(f"{PLANS}.create_deployment_plan", container=PLAN, source_url=url)
        click.echo(f"  Generated: {', '.join(created['diff']['generated_files']['added'])}")

    def _deploy(self, title: str, new_nodes: tuple[str, ...]) -> None:
        _print_heading(title)
        agents = [Agent(self._sandbox, f"{PLAN}.{node}") for node in new_nodes]
        for agent in agents:
            click.echo(f"$ {get_own_command()} sandbox agent {agent.name}")
        with show_spinner("  Real agents stand in for the servers"), ThreadPoolExecutor() as pool:
            list(pool.map(lambda agent: agent.start(agent.provision()), agents))
        deployed = self._run(f"{DEPLOYMENT}.deploy_and_configure", container=PLAN)
        (started,) = deployed["results"]["start"].values()
        self._url = started["url"]
        answer = self._ask_cluster()
        click.echo(f"  The cluster at {self._url} answers: {', '.join(answer['members'])}")
        if missing := {agent.name for agent in agents} - {*answer["members"]}:
            raise click.ClickException(f"The cluster does not list {', '.join(sorted(missing))}.")

    def _grow(self) -> None:
        _print_heading("Change a count, and see the difference")
        self._run("tripleo.parameters.v1.update", container=PLAN, parameters={"MemberCount": 3})
        print_diff(self._run("tripleo.revisions.v1.diff", container=PLAN)["diff"])
        self._deploy("Deploy again: only the new server is configured", (LATER_NODE,))

    def _release(self) -> None:
        _print_heading(
            "Roll out a new version, a member at a time: drain, write its file, restart, check, restore"
        )
        self._roll_out("1.1", succeeds=True)
        _print_heading("Roll out a bad one: it stops at its first server, and the others go on serving")
        self._roll_out("2.0-broken", succeeds=False)
        _print_heading("Go back to the last good revision: only the broken server has anything to do")
        self._run("tripleo.revisions.v1.rollback", container=PLAN, last_good=True)
        self._roll_out(None, succeeds=True)

    def _roll_out(self, version: str | None, succeeds: bool) -> None:
        if version:
            self._run("tripleo.parameters.v1.update", container=PLAN, parameters={"AppVersion": version})
        self._run(f"{DEPLOYMENT}.deploy_and_configure", succeeds, container=PLAN)
        serving = sorted(self._ask_cluster()["serving"].items())
        shown = (f"{name.partition('.')[2]} {served or 'drained'}" for name, served in serving)
        click.echo(f"  The cluster serves: {', '.join(shown)}")

    def _ask_cluster(self) -> Any:
        with direct_http() as http:
            return http.get(self._url, timeout=10).json()

    def _export_and_import(self) -> None:
        _print_heading("Export the plan, and import it under another name")
        exported = self._run(f"{PLANS}.export_deployment_plan", plan=PLAN)
        self._run(f"{PLANS}.import_deployment_plan", container=COPY, source_url=exported["source_url"])

    def _remove(self, title: str) -> None:
        existing = self._client.run(f"{PLANS}.list_plans").output.get("plans", [])
        if plans := [name for name in (PLAN, COPY) if name in existing]:
            _print_heading(title)
        for name in plans:
            self._run(f"{DEPLOYMENT}.undeploy_plan", container=name)
            self._run(f"{PLANS}.delete_deployment_plan", container=name)
        for node in (*FIRST_NODES, LATER_NODE):
            Agent(self._sandbox, f"{PLAN}.{node}").stop()

    def _run(self, workflow: str, succeeds: bool = True, /, **inputs: Any) -> dict[str, Any]:
        click.echo(f"$ openstack workflow execution create {workflow} {shlex.quote(json.dumps(inputs))}")
        began = time.monotonic()
        execution = self._client.start(workflow, inputs)
        with show_spinner(f"  execution {execution.id}") as show:
            execution = self._client.wait(
                execution, on_task=lambda task, state: show(f"{task}: done") if state == "SUCCESS" else None
            )
        if execution.succeeded != succeeds:
            raise click.ClickException(describe_failure(execution) if succeeds else "It should have failed.")
        click.echo(f"  {execution.output['message']} ({time.monotonic() - began:.1f} s)")
        return execution.output


def _print_heading(title: str) -> None:
    click.secho(f"\n{title}", bold=True)
