import pytest
import yaql
from hypothesis import given
from hypothesis import strategies as st

from murano_actions import functions
from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan.binding import bind
from overcloud_pack.errors import LimitExceeded
from overcloud_pack.yaml_io import Document

PARAMETERS = {"a": "A", "list": [1, {"x": "$a"}], "no": False, "empty": "", "null": None, "a.b": 3}


def bound(template, parameters=PARAMETERS):
    return bind(Document("template", template), parameters)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("$a", "A"),
        ("$list", [1, {"x": "$a"}]),
        ("$no", False),
        ("$empty", ""),
        ("$null", "$null"),
        ("$a.b", 3),
        ("${a}-{no}", "A-False"),
        ("$x {a} {null} {absent} {a.b}", "x A None None {a.b}"),
        ("x $a", "x $a"),
        ("{a}", "{a}"),
        ({"$a": ["$a", {"deep": "$no"}, 5, None]}, {"A": ["A", {"deep": False}, 5, None]}),
    ],
)
def test_binds_as_murano_does(template, expected):
    assert bound(template) == expected


def test_every_missing_parameter_is_named():
    with pytest.raises(InvalidExecutionPlan) as raised:
        bound({"one": "$lst", "two": ["$$a"], "$list": 1})
    assert [(problem.field, problem.message) for problem in raised.value.problems] == [
        ("one", "missing parameter 'lst' (did you mean 'list'?)"),
        ("two[0]", "missing parameter '$a' (did you mean 'a'?)"),
        ("$list", "a list or a mapping cannot be a key"),
    ]


def test_a_parameter_used_many_times_cannot_fill_memory():
    with pytest.raises(LimitExceeded):
        bound(["$big"] * 100_000, {"big": "x" * 2**20})


@pytest.mark.parametrize("expression", ["bind($.template, $.values)", "$.template.bind($.values)"])
@pytest.mark.parametrize("template", [{"Port": "$ports", "Text": "${ports}"}, "Port: $ports\nText: ${ports}"])
def test_the_yaql_function_takes_a_mapping_or_text(expression, template):
    context = yaql.create_context()
    context.register_function(functions.bind)
    data = {"template": template, "values": {"ports": [80, {"a": 1}]}}
    result = yaql.YaqlFactory().create()(expression).evaluate(data, context)
    assert result == {"Port": [80, {"a": 1}], "Text": "[80, {'a': 1}]"}


@given(st.text(alphabet="${}ab", max_size=8))
def test_a_value_is_never_bound_a_second_time(value):
    assert bound(["$a", "${a}-{b}"], {"a": value, "b": "B"}) == [value, f"{value}-B"]
