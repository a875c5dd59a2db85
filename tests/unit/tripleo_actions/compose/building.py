"""Small roles and plans for the composition tests."""

from pathlib import Path

from overcloud_pack import yaml_io
from tripleo_actions import compose
from tripleo_actions.compose import layout, membership, roles
from tripleo_actions.compose.composition import Composition
from tripleo_actions.plan.files import Plan

EXAMPLE = Path(__file__).parents[4] / "examples" / "composed"
TUSKAR_PACKAGE = Path(__file__).parent / "tuskar_package"
"""Written by the composer of Tuskar 0.4.18 from two small templates. It lacks block-storage's image_id."""

STRING = {"type": "string"}
NUMBER = {"type": "number"}


def folder(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def template(outputs=("address",), **parameters):
    values = {name: {"value": name} for name in outputs}
    return yaml_io.dump(
        {"heat_template_version": "2018-08-31", "parameters": parameters, "outputs": values}
    ).decode()


def role(name="web", version=1, outputs=("address",), **parameters):
    return roles.gather(name, template(outputs, **parameters), {}, {}).placed(name, version)


def edit(plan, operation, *arguments, **options):
    """The plan after one operation, written out and checked as the workflows do."""
    composition = Composition.of(plan)
    operation(composition, *arguments, **options)
    after = composition.to_plan()
    compose.check(after)
    return after


def plan_of(values=None, **instances):
    plan = layout.make_empty_plan("test")
    for name, files in instances.items():
        plan = edit(plan, membership.add, name, files)
    return compose.set_parameters(plan, values or {})


def opened(root):
    return Plan(root.name).changed(folder(root))


def master(plan):
    return yaml_io.load(plan[layout.MASTER], layout.MASTER)


def by_hand(plan, file, old, new):
    assert old.encode() in plan[file]
    return plan.changed({file: plan[file].replace(old.encode(), new.encode(), 1)})


def parameter(plan, name):
    instance, _, key = name.partition("::")
    return compose.describe(plan, [instance])["instances"][0]["parameters"][key]


def faults(raised):
    return {problem.field: problem.message for problem in raised.value.problems}
