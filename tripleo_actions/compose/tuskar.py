"""Opens a package that Tuskar exported."""

from overcloud_pack import yaml_io
from tripleo_actions.compose import layout, membership
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.expressions import list_mappings
from tripleo_actions.compose.instance import TUSKAR_TYPE_PREFIX, Instance
from tripleo_actions.compose.layout import ENVIRONMENT, MASTER
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan


def adopt(plan: Plan) -> Plan:
    """Make a composed plan of a Tuskar package, with the same names. Any other plan is returned as it is."""
    is_package = MASTER in plan and TUSKAR_TYPE_PREFIX.encode() in plan.get(ENVIRONMENT, b"")
    if PLAN_ENVIRONMENT in plan or not is_package:
        return plan
    composition = Composition(plan)
    _forget_placeholders(composition)
    for instance in composition.instances.values():
        _complete_group(composition, instance)
        membership.promote_outputs(composition, instance)
    # Bindings need a later version, which no longer has the CloudFormation functions that a seed may use.
    if not any(
        str(key).startswith("Fn::") for mapping in list_mappings(composition.master) for key in mapping
    ):
        composition.master["heat_template_version"] = layout.HOT_VERSION
    description = str(composition.master.get("description") or "")
    return plan.changed(
        {
            PLAN_ENVIRONMENT: layout.plan_environment(plan.name, description),
            MASTER: yaml_io.dump(composition.master),
            ENVIRONMENT: yaml_io.dump(composition.environment),
        }
    )


def _forget_placeholders(composition: Composition) -> None:
    """Tuskar presets a required parameter to '', so that it never looks missing."""
    for name in composition.parameters:
        if composition.values.get(name) == "" and composition.declaration(name).default is None:
            del composition.values[name]


def _complete_group(composition: Composition, instance: Instance) -> None:
    """Tuskar's count has no default, and overwrites a role's parameter of that name."""
    for slot in instance.slots:
        tuskar_name = instance.qualified(slot.key)
        if slot.of_group and (slot.expression is None or slot.parameter == tuskar_name):
            if slot.parameter in composition.values:
                composition.values[slot.name] = composition.values[tuskar_name]
            composition.separate(slot)
            if slot.key in instance.parameters and instance.parameters[slot.key].parameter == tuskar_name:
                composition.separate(instance.parameters[slot.key])
