"""Gathers the files of each plan of a stage, and says where in them a problem is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import click

from overcloud_pack.cli.output.text import Failure
from overcloud_pack.cli.sync.flags import Flags
from overcloud_pack.cli.sync.gathering import Gathered, gather
from overcloud_pack.errors import InvalidFile, PackError, Problem
from tripleo_actions.plan import system_file
from tripleo_actions.plan.files import PLAN_ENVIRONMENT
from tripleo_actions.plan.intake import site_request

file_option = click.option(
    "-f",
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=system_file.FILE,
    show_default=True,
    help="The system's file.",
)


@dataclass(frozen=True)
class Stage:
    path: Path
    file: system_file.SystemFile
    name: str

    @classmethod
    def read(cls, path: Path, typed: str) -> "Stage":
        file = read_system(path)
        return cls(path, file, file.find_stage(typed))

    @property
    def full_name(self) -> str:
        return f"{self.file.system.name}-{self.name}"

    @property
    def plans(self) -> list[system_file.StagedPlan]:
        return list(self.file.list_plans(self.name))

    def gather_plan(self, plan: system_file.StagedPlan) -> Gathered:
        member, home = plan.member, self.path.absolute().parent
        template, roles, networks = (
            path and str(home / path) for path in (member.template, member.roles, member.networks)
        )
        flags = Flags(
            template, roles, networks, [str(home / path) for path in member.environments], member.parameters
        )
        try:
            if member.dir and not (home / member.dir).is_dir():
                raise Failure(f"dir {member.dir}: there is no such folder.")
            found = gather(home / member.dir if member.dir else None, flags)
        except Failure as error:
            told = error.message.replace(f"{home}/", "").removeprefix("-e ").removeprefix("-t ")
            problem = self.file.locate("plans", plan.short_name, message=told)
            raise InvalidFile("The system is not valid", [problem]) from None
        facts = {"mode": "replace", "settings": plan.settings}
        return replace(found, request=found.request.model_copy(update=facts))

    def relocate(self, plan: system_file.StagedPlan, found: Gathered, problem: Problem) -> Problem:
        """What the system's file gave a plan stands there, and not in the plan's own settings."""
        section, _, key = (problem.field or "").partition(".")
        if problem.file == PLAN_ENVIRONMENT and section == "inputs" and key in plan.member.inputs:
            return self.file.locate("plans", plan.short_name, "inputs", key, message=problem.message)
        if problem.file == PLAN_ENVIRONMENT and section == "policy" and "policy" in plan.settings:
            return self.file.locate("stages", self.name, "policy", message=problem.message)
        if problem.file is None and (name := problem.field) in plan.member.parameters:
            of_stage = name in self.file.system.stages[self.name].parameters.get(plan.short_name, ())
            at = (
                ("stages", self.name, "parameters", plan.short_name)
                if of_stage
                else ("plans", plan.short_name, "parameters")
            )
            return self.file.locate(*at, str(name), message=problem.message)
        folder = self.path.parent / plan.member.dir if plan.member.dir else None
        return found.relocate(problem, folder) if problem.file else _name_plan(plan.name, problem)


def read_system(path: Path) -> system_file.SystemFile:
    try:
        return system_file.parse(path.read_bytes(), str(path))
    except FileNotFoundError:
        raise Failure(f"There is no {path}. -f names another file, and `init` writes one.") from None
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}.") from None


def gather_stage(stage: Stage) -> dict[str, Gathered]:
    found, problems = {}, list[Problem]()
    for plan in stage.plans:
        try:
            found[plan.name] = stage.gather_plan(plan)
        except PackError as error:
            problems += error.problems or [_name_plan(plan.name, Problem(error.message))]
    if problems:
        raise InvalidFile("The system is not valid", problems)
    return found


def pack_stage(plans: Iterable[tuple[str, Gathered]]) -> bytes:
    return system_file.bundle(
        {name: {**found.files, site_request.REQUEST_FILE: found.request.dump()} for name, found in plans}
    )


def _name_plan(name: str, problem: Problem) -> Problem:
    return replace(problem, field=f"{name}/{problem.field}" if problem.field else name)
