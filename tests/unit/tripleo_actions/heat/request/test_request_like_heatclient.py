"""The pack's request beside python-heatclient's, after Heat's own code has merged the environment files."""

import json
from collections import Counter
from urllib.parse import unquote

import pytest
from heat.common import environment_format, environment_util
from heat.common.exception import HeatException
from heat.engine.hot.parameters import HOTParamSchema
from heatclient.common import template_utils

from tests.support.heat_projects import generated
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.plan import rules
from tripleo_actions.plan.checks import layer_checks
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import generation

ACCOUNT = "https://swift.example.org/v1/AUTH_a"


def by_heatclient(project, folder):
    """What the client sends, and the environment as Heat merges it (None if it refuses)."""
    files, template = template_utils.process_template_path(str(folder / project.template))
    listed, paths = [], [str(folder / path) for path in project.environments]
    more, _ = template_utils.process_multiple_environments_and_files(paths, env_list_tracker=listed)
    files = {url: text.decode() if isinstance(text, bytes) else text for url, text in (files | more).items()}
    by_heat = {}
    environment_format.default_for_missing(by_heat)
    templates = [template, *(json.loads(text) for text in files.values() if "heat_template_version" in text)]
    declared = {
        name: HOTParamSchema.from_dict(name, schema)
        for template in templates
        for name, schema in template["parameters"].items()
    }
    try:
        environment_util.merge_environments(listed, files, by_heat, declared)
    except (HeatException, ValueError, TypeError, AttributeError):
        by_heat = None
    return template, files, by_heat


def resolved(data, files, start):
    """Data with each file's content in place of its URL, as text in which 1 and true differ."""

    def inlined(value):
        if isinstance(value, dict):
            return {key: inlined(item) for key, item in value.items()}
        if isinstance(value, str) and value.startswith(start):
            text = files[value]
            return [
                unquote(value.removeprefix(start)),
                inlined(json.loads(text)) if "outputs" in text else text,
            ]
        return [inlined(item) for item in value] if isinstance(value, list) else value

    return json.dumps(inlined(data), sort_keys=True)


def compare(seed, folder):
    project = generated(seed)
    try:
        template, files, by_heat = by_heatclient(project, project.write(folder))
    except (TypeError, AttributeError):
        # The client crashes when it merges a map into something else.
        return "no answer"
    plan = rules.record_for_new_plan(Plan("web").changed(project.plan_files()), {*generation.NAMES})
    if by_heat is None:
        with pytest.raises(InvalidPlan, match="Heat refuses to merge"):
            layer_checks.refuse_new_faults(plan, None)
        return "refused by both"
    layer_checks.refuse_new_faults(plan, None)
    ours = build(plan, ACCOUNT)
    environment = dict(ours.environment)
    environment_format.default_for_missing(environment)
    assert resolved([ours.template, environment], ours.files, f"{ACCOUNT}/web/") == resolved(
        [template, by_heat], files, f"{folder.as_uri()}/"
    )
    return "equal"


@pytest.mark.parametrize(
    "seeds", [range(100), pytest.param(range(100, 3100), marks=pytest.mark.slow)], ids=len
)
def test_generated_projects_give_the_same_request(seeds, tmp_path):
    outcomes = Counter()
    for seed in seeds:
        try:
            outcomes[compare(seed, tmp_path / str(seed))] += 1
        except BaseException:
            print(f"The seed is {seed}.")
            raise
    print(outcomes)
    assert outcomes["equal"] > len(seeds) / 2
    assert outcomes["refused by both"]
