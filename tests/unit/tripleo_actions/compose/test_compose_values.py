import pytest

from overcloud_pack.errors import InvalidInput, LimitExceeded
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, edit, faults, parameter, plan_of, role
from tripleo_actions import compose
from tripleo_actions.compose import parameters, patterns

LIST = {"type": "comma_delimited_list"}


def constrained(declaration, **rule):
    return {**declaration, "constraints": [rule]}


def scale(composition, counts=None, remove_members=None):
    parameters.assign_and_scale(composition, {}, counts or {}, remove_members or {})


@pytest.mark.parametrize(
    ("declaration", "typed", "stored"),
    [
        (STRING, 7, "7"),
        (STRING, "", ""),
        (STRING, "yes: <% 1 %>\n# no", "yes: <% 1 %>\n# no"),
        (NUMBER, "80", 80),
        (NUMBER, 0.5, 0.5),
        ({"type": "boolean"}, "False", False),
        (LIST, "a,b", ["a", "b"]),
        (LIST, [1, "b"], ["1", "b"]),
        ({"type": "json"}, '{"a": [1]}', {"a": [1]}),
        (constrained(NUMBER, allowed_values=["1", "2"]), 2, 2),
        (constrained(NUMBER, range={"min": "0"}), 0, 0),
        (constrained(STRING, allowed_pattern="[a-z]+"), "abc", "abc"),
        (constrained(STRING, custom_constraint="nova.flavor"), "any", "any"),
    ],
)
def test_a_value_is_stored_in_its_type(declaration, typed, stored):
    plan = plan_of({"web::x": typed}, web=role(x=declaration))

    assert repr(compose.read_values(plan)["web::x"]) == repr(stored)
    assert compose.list_missing_values(plan) == []


@pytest.mark.parametrize(
    ("declaration", "value", "cause"),
    [
        (STRING, ["a"], "must be a string"),
        (NUMBER, True, "must be a number"),
        (NUMBER, "nan", "must be a number"),
        ({"type": "boolean"}, "maybe", "true or false"),
        (LIST, ["a,b"], "holds a comma"),
        ({"type": "json"}, "{oops", "JSON"),
        (constrained(NUMBER, range={"min": 1, "max": 9}), 10, "from 1 to 9"),
        (constrained(NUMBER, modulo={"step": 2, "offset": 1}), 4, "multiple of 2"),
        (constrained(STRING, length={"min": 8}, description="Be safe"), "short", "at least 8 .Be safe"),
        (constrained(STRING, allowed_pattern="[a-z]+"), "abc1", "must match"),
        (constrained(LIST, allowed_values=["a"]), "a,zz", "one of a"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_and_not_quoted(declaration, value, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        plan_of({"web::x": value}, web=role(x=declaration))

    assert str(value) not in raised.value.message


@pytest.mark.slow
def test_a_pattern_that_never_ends_is_cut_off():
    with pytest.raises(LimitExceeded):
        patterns.matches("(a+)+b", "a" * 64)


def test_all_faults_are_told_at_once_with_the_nearest_names():
    values = {"web::imge": "x", "wbe::port": 1, "image": "x", "web::port": "x", "web::count": 1.5}

    with pytest.raises(InvalidInput) as raised:
        plan_of(values, web=role(image=STRING, port=NUMBER))

    assert faults(raised) == {
        "web::imge": "unknown parameter (did you mean 'web::image'?)",
        "wbe::port": "unknown parameter (did you mean 'web::port'?)",
        "image": "unknown parameter (did you mean 'web::image'?)",
        "web::port": "must be a number",
        "web::count": "must be a whole number",
    }


def test_one_name_has_separate_values_and_a_required_one_is_missing():
    plan = plan_of({"a::image": "one"}, a=role(image=STRING), b=role(image=STRING))

    assert parameter(plan, "a::image")["value"] == "one"
    assert compose.list_missing_values(plan) == ["b::image"]


def test_a_reset_brings_back_the_default():
    plan = plan_of({"web::port": 81, "web::count": 3}, web=role(port={**NUMBER, "default": 80}))

    assert parameter(compose.reset_parameters(plan, ["web::port"]), "web::port")["value"] == 80
    assert compose.read_counts(compose.reset_parameters(plan, ["web::port"])) == {"web": 3}
    assert compose.read_values(compose.reset_parameters(plan, None)) == {}
    assert compose.read_counts(compose.reset_parameters(plan, None)) == {"web": 1}


def test_a_role_parameter_called_count_is_not_the_size_of_the_group():
    plan = edit(plan_of({"web::count": "many"}, web=role(count=STRING)), scale, {"web": 3})

    assert compose.read_values(plan) == {"web::count": "many", "web::group::count": 3}
    assert compose.read_counts(plan) == {"web": 3}


def test_members_to_remove_add_up():
    plan = edit(plan_of(web=role()), scale, {"web": 2}, {"web": ["0"]})
    plan = edit(plan, scale, {"web": 1}, {"web": ["2", "0"]})

    assert compose.read_values(plan)["web::removal_policies"] == [{"resource_list": ["0", "2"]}]
    with pytest.raises(InvalidInput, match="resource_list"):
        compose.set_parameters(plan, {"web::removal_policies": ["1"]})


def test_secrets_are_masked():
    web = role(
        pin={**STRING, "hidden": True}, seed={**STRING, "hidden": True, "default": "s3"}, db_password=STRING
    )
    plan = plan_of({"web::pin": "s1", "web::db_password": "s2"}, web=web)

    assert not any(secret in str(compose.describe(plan)) for secret in ("s1", "s2", "s3"))
