from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from overcloud_pack.errors import InvalidFile, LimitExceeded
from tripleo_actions.errors import TemplateError
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.render import generate, generate_with, runner

META = {
    "roles_data.yaml": "- {name: Controller, tags: [primary, controller], CountDefault: 3}\n"
    "- {name: Compute}\n",
    "network_data.yaml": "- {name: InternalApi, name_lower: internal_api}\n- {name: StorageMgmt}\n",
}


def edited(plan, files):
    return plan.changed(
        {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    )


def plan_of(files):
    return edited(Plan("test"), META | files)


def outputs(plan):
    return {path: plan[path].decode() for path in plan.rendering.outputs}


def rendered(files):
    return outputs(generate(plan_of(files)))


def problems(files):
    with pytest.raises(TemplateError) as raised:
        generate(plan_of(files))
    return raised.value.problems


def unreadable(plan):
    def refuse():
        raise AssertionError("a file was read")

    return replace(plan, blobs={path: replace(blob, read=refuse) for path, blob in plan.blobs.items()})


def test_each_kind_of_source_names_its_outputs():
    assert rendered(
        {
            "all.j2.yaml": "{{ roles | length }} {{ networks[1].idx }}\n",
            "puppet/role.role.j2.yaml": "{{role.name}}",
            "network/config/bond/role.role.j2.yaml": "{{role.name}}",
            "network/network_v6.network.j2.yaml": "{{ network.name }}",
            "network/ports/port.network.j2.yaml": "{{ network.name_lower }}",
            "part.j2": "never rendered",
            "._all.j2.yaml": b"\xff",
        }
    ) == {
        "all.yaml": "2 1",
        "puppet/controller-role.yaml": "Controller",
        "puppet/compute-role.yaml": "Compute",
        "network/config/bond/controller.yaml": "Controller",
        "network/config/bond/compute.yaml": "Compute",
        "network/internal_api_v6.yaml": "InternalApi",
        "network/storagemgmt_v6.yaml": "StorageMgmt",
        "network/ports/internal_api.yaml": "internal_api",
        "network/ports/storagemgmt.yaml": "storagemgmt",
    }


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ role.name }} {{ role['CountDefault'] }} {{ role.get('x', 1) }}", "Controller 3 1"),
        ("{{ 'tags' in role }} {{ role.absent is defined }} {{ role.tags[0] }}", "True False primary"),
        (
            "{{role}} {{ role.lower() }} {{ role == 'Controller' }} {{ role[:3] }}",
            "Controller controller True Con",
        ),
        ("{% include 'name.j2' %}", "Controller"),
    ],
)
def test_role_is_both_a_mapping_and_a_name(source, expected):
    files = {
        "r.role.j2.yaml": source,
        "name.j2": "{{role.name}}",
        "j2_excludes.yaml": "name: [compute-r.yaml]",
    }
    assert rendered(files) == {"controller-r.yaml": expected}


def test_includes_are_found_beside_the_source_and_then_at_the_root():
    source = "{% set x = 1 %}{% include 'part.j2' %}"
    files = {"a/t.j2.yaml": source, "b/t.j2.yaml": source, "a/part.j2": "a{{ x }}", "part.j2": "root{{ x }}"}
    assert rendered(files) == {"a/t.yaml": "a1", "b/t.yaml": "root1"}


def test_a_bom_and_crlf_change_nothing():
    files = {"t.j2.yaml": "\ufeffa:\r\n{% include 'p.j2' %}\r\n", "p.j2": "\ufeff  b: é\r\n"}
    assert rendered(files) == {"t.yaml": "a:\n  b: é"}


@pytest.mark.parametrize(
    "excludes", ["", "name:", "name: []", "name: [None]", "name:\n-\n", "name: [t.yaml]"]
)
def test_excludes_may_be_empty_and_spare_plain_sources(excludes):
    assert rendered({"t.j2.yaml": "x", "j2_excludes.yaml": excludes}) == {"t.yaml": "x"}


@pytest.mark.parametrize("excludes", ["- a.yaml", "name: {a: b}", "name: [[a]]"])
def test_excludes_of_another_shape_are_refused(excludes):
    with pytest.raises(InvalidFile, match=r"j2_excludes\.yaml:1"):
        rendered({"j2_excludes.yaml": excludes})


def test_an_unchanged_plan_is_returned_unread():
    plan = generate(plan_of({"t.j2.yaml": "{% include 'p.j2' %}", "p.j2": "x"}))
    for same in (
        plan,
        edited(plan, {"other.yaml": "y"}),
        Plan("empty"),
        edited(Plan("a"), {"t.j2.yaml": "x"}),
    ):
        same = unreadable(same)
        assert generate(same) is same


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"p.j2": "new"}, {"a/t.yaml": "new 2 2"}),
        ({"a/p.j2": "nearer"}, {"a/t.yaml": "nearer 2 2"}),
        ({"roles_data.yaml": "- name: One"}, {"a/t.yaml": "old 1 2"}),
        ({"network_data.yaml": None}, {"a/t.yaml": "old 2 0"}),
        ({"a/t.yaml": "by hand"}, {"a/t.yaml": "old 2 2"}),
        ({"a/t.yaml": None}, {"a/t.yaml": "old 2 2"}),
        ({"u.j2.yaml": "u"}, {"a/t.yaml": "old 2 2", "u.yaml": "u"}),
        ({"a/t.j2.yaml": None}, {}),
        ({"roles_data.yaml": None}, {}),
    ],
)
def test_every_input_and_output_is_watched(change, expected):
    source = "{% include 'p.j2' %} {{ roles | length }} {{ networks | length }}"
    plan = generate(edited(generate(plan_of({"a/t.j2.yaml": source, "p.j2": "old"})), change))
    assert outputs(plan) == expected
    assert ("a/t.yaml" in plan) == bool(expected)


def test_an_imported_output_counts_as_generated_and_goes_with_its_role():
    plan = generate(plan_of({"r.role.j2.yaml": "{{role.name}}", "compute-r.yaml": "imported"}))
    assert plan["compute-r.yaml"] == b"Compute"
    assert "compute-r.yaml" not in generate(edited(plan, {"roles_data.yaml": "- name: Controller"}))


def test_a_file_that_takes_the_place_of_an_excluded_output_stays():
    plan = generate(plan_of({"r.role.j2.yaml": "{{role.name}}"}))
    excludes = "name: [compute-r.yaml, controller-r.yaml]"
    plan = generate(edited(plan, {"j2_excludes.yaml": excludes, "compute-r.yaml": "mine"}))
    assert (plan["compute-r.yaml"], outputs(plan), "controller-r.yaml" in plan) == (b"mine", {}, False)


def test_given_lists_replace_the_files_until_the_next_generation():
    plan = generate(plan_of({"r.role.j2.yaml": "{{role.name}} {{ networks[0].compat_name }}"}))
    roles, networks = [{"name": "Only"}], [{"name": "InternalApi", "compat_name": "Internal"}]
    other = generate_with(plan, roles, networks)
    assert outputs(other) == {"only-r.yaml": "Only Internal"}
    assert other["roles_data.yaml"] == plan["roles_data.yaml"]
    assert networks == [{"name": "InternalApi", "compat_name": "Internal"}]
    assert generate_with(unreadable(plan), roles, networks).blobs == other.blobs
    assert generate(other).blobs == plan.blobs


def test_a_change_to_the_roles_shows_in_later_sources_but_in_no_other_run():
    show = "{{ roles[0].tags }}"
    files = {"a.j2.yaml": show, "b.j2.yaml": "{{ roles[0].tags.pop() }}", "c.j2.yaml": show}
    for extra in ("d.j2.yaml", "e.j2.yaml"):
        found = rendered(files | {extra: ""})
        assert (found["a.yaml"], found["c.yaml"]) == ("['primary', 'controller']", "['primary']")


def test_plans_with_equal_paths_render_side_by_side():
    def one(number):
        return rendered({"t.j2.yaml": "{% include 'p.j2' %}", "p.j2": f"plan {number}"})["t.yaml"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(one, range(6))) == [f"plan {number}" for number in range(6)]


def test_a_disabled_network_gets_a_name_lower_only_where_yaml_needs_one():
    networks = {"network_data.yaml": "- {name: Idle, enabled: false}"}
    assert rendered(networks | {"t.j2.yaml": "a: x{{ networks[0].name_lower }}"}) == {"t.yaml": "a: x"}
    assert rendered(networks | {"t.j2.yaml": "[{{ networks[0].name_lower }}, b]"}) == {"t.yaml": "[idle, b]"}


def test_every_failing_source_is_told_once_with_its_line():
    found = problems(
        {
            "a.j2.yaml": "one\n{% if %}",
            "b.role.j2.yaml": "\n\n{{ role.absent.deeper }}",
            "c.j2.yaml": "{% include 'c.j2' %}",
            "c.j2": "\n{{ 1 / 0 }}",
            "d.j2.yaml": "\n{% include 'absent.j2' %}",
            "e.j2.yaml": b"fine\n\xff",
            "f.j2.yaml": "{{ raise('no storage role') }}",
            "g.j2.yaml": "fine",
        }
    )
    expected = [
        ("a.j2.yaml", 2, "Expected an expression"),
        ("b.role.j2.yaml", 3, "for role Controller"),
        ("c.j2", 2, "division by zero (included by c.j2.yaml)"),
        ("d.j2.yaml", 2, "absent.j2"),
        ("e.j2.yaml", 2, "not UTF-8"),
        ("f.j2.yaml", 1, "no storage role"),
    ]
    for problem, (file, line, cause) in zip(found, expected, strict=True):
        assert (problem.file, problem.line) == (file, line)
        assert cause in problem.message


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"roles_data.j2.yaml": ""}, "a meta file or a source"),
        ({"j2_excludes.j2.yaml": ""}, "a meta file or a source"),
        ({"t.j2.j2.yaml": ""}, "a meta file or a source"),
        ({"compute-r.j2.yaml": "", "r.role.j2.yaml": ""}, "as does compute-r.j2.yaml"),
        ({"same.network.j2.yaml": ""}, "for network InternalApi"),
    ],
)
def test_an_output_needs_a_path_of_its_own(files, cause):
    assert cause in problems(files)[0].message


@pytest.mark.parametrize(
    ("name", "cause"), [("../../../x.yaml", r"'\.\.'"), ("b.yaml", "deprecated_nic_config")]
)
def test_a_role_cannot_choose_any_path(name, cause):
    roles = [{"name": "A", "deprecated_nic_config_name": name}, {"name": "B"}]
    with pytest.raises(TemplateError, match=cause):
        generate_with(plan_of({"network/config/r.role.j2.yaml": ""}), roles, [])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ cycler.__init__.__globals__ }}", "unsafe"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{% include '../roles_data.yaml' %}", "no such file"),
        (f"{{% include '{__file__}' %}}", "no such file"),
        ("{{ 9 ** (9 ** 9) }}", "a power is over the limit"),
        ("{{ 'a' * 10**10 }}", "a repetition is over the limit"),
        ("{{ 'a'.ljust(10**10) }}", "bytes of memory"),
        ("{% for a in range(9999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "1 s for one file"),
        ("{% for a in range(9999) %}{{ 'a' * 99999 }}{% endfor %}", "the output is over the limit"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "nested past the limit"),
        ("{% include 't.j2.yaml' %}", "nested past the limit"),
        ("{% for a in range(99) %}{% include a ~ '.j2' ignore missing %}{% endfor %}", "over 50 sources"),
    ],
)
def test_a_template_is_stopped_at_its_line(source, cause, monkeypatch):
    monkeypatch.setitem(runner.LIMITS, "file_seconds", 1)
    monkeypatch.setitem(runner.LIMITS, "includes", 50)
    [problem] = problems({"t.j2.yaml": f"\n{source}"})
    assert (problem.file, problem.line) == ("t.j2.yaml", 2)
    assert cause in problem.message


@pytest.mark.sweep
def test_a_template_that_is_stuck_in_one_call_is_ended(monkeypatch):
    monkeypatch.setitem(runner.LIMITS, "file_seconds", 1)
    [problem] = problems({"t.j2.yaml": "{{ ([[0] * 9] * 999999) | sum(start=[]) | length }}"})
    assert (problem.file, "limit" in problem.message) == ("t.j2.yaml", True)


def test_all_outputs_together_are_bounded(monkeypatch):
    monkeypatch.setitem(runner.LIMITS, "total_bytes", 1000)
    assert "together" in problems({"r.role.j2.yaml": "{{ 'a' * 600 }}"})[0].message
    plan = plan_of({f"{number}.role.j2.yaml": "" for number in range(201)})
    with pytest.raises(LimitExceeded, match="20000 files"):
        generate_with(plan, [{"name": f"Role{number}"} for number in range(100)], [])


def test_sources_after_ten_thousand_other_files_are_rendered():
    assert rendered({f"a/{number}.yaml": "" for number in range(18_000)} | {"z.j2.yaml": "z"}) == {
        "z.yaml": "z"
    }
