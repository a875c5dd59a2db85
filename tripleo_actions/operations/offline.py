"""Checks plans that are only files yet, with no login, and finds every fault that it can."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from overcloud_pack.errors import PackError, Problem
from tripleo_actions.configure import checking
from tripleo_actions.heat.request import cross_references, stack_request
from tripleo_actions.operations import required_values
from tripleo_actions.operations.editing import arranging
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import inputs, plan_environment
from tripleo_actions.plan.checks import input_checks, layer_checks, spelling
from tripleo_actions.plan.files import Files, Plan
from tripleo_actions.plan.intake.site_request import Request
from tripleo_actions.plan.secrets import declared_secrets, precedence

_NO_STORE = "http://store.invalid"


@dataclass
class Report:
    plan: Plan | None = None
    """None if a fault kept the files from making one."""
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except PackError as error:
            found = error.problems or [Problem(error.message)]
            self.errors += [problem for problem in found if problem not in self.errors]


def check_plan(name: str, files: Files, request: Request, earlier: Mapping[str, Report]) -> Report:
    """As its first push would. `earlier` has the plans of its system that it may take inputs from."""
    report, nothing = Report(), Plan(name)
    intake = arranging.Intake("", None, request=request, creates=True, pushed=True)
    with report.attempt():
        plan = arranging.arrange_files(nothing, None, files, intake)
        plan = arranging.apply_request(plan, nothing, files, intake)
        with report.attempt():
            plan = _stand_in_for_secrets(plan)
        report.plan, report.warnings = validate_and_render(plan, attempt=report.attempt)
        _check_further(report, report.plan, request, earlier)
    return report


def _stand_in_for_secrets(plan: Plan) -> Plan:
    names = [*precedence.get_generated_passwords(plan), *declared_secrets.read_declared(plan)]
    made = dict.fromkeys(names, "generated later") | plan_environment.load(plan).passwords
    return plan_environment.update(plan, passwords=made)


def _check_further(report: Report, plan: Plan, request: Request, earlier: Mapping[str, Report]) -> None:
    with report.attempt():
        built = stack_request.build(plan, _NO_STORE)
        report.errors += cross_references.find_faults(plan, built, _NO_STORE)
        report.warnings += [*built.warnings, *required_values.find_missing(plan, None, _NO_STORE)]
        layer_checks.refuse_new_faults(plan, None)
    with report.attempt():
        checking.check_edits(plan, Plan(plan.name))
    with report.attempt():
        spelling.refuse_parameters(plan, request.parameters)
    for name, reference in inputs.load_if_valid(plan).items():
        source = earlier.get(reference.plan)
        if source and source.plan:
            with report.attempt():
                input_checks.require_source(plan, name, source.plan)
