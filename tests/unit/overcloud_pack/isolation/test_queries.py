import pytest

from overcloud_pack.errors import LimitExceeded
from overcloud_pack.isolation import queries


def test_each_question_gets_an_answer_or_a_fault():
    questions = [
        ("$.a + $.b", {"b": 2}),
        ("$.absent", {}),
        ("$.a.__class__", {}),
        ("range(200000).toList()", {}),
    ]
    answers = queries.evaluate(questions, {"a": 1})
    assert answers[0] == queries.Answer(3)
    assert [bool(answer.fault) for answer in answers] == [False, True, True, True]


@pytest.mark.parametrize(
    "expression",
    ["'x' * 2000000000", "'x' * 20000000", pytest.param("pow(9, pow(9, 9))", marks=pytest.mark.slow)],
)
def test_memory_answer_size_and_time_are_bounded(expression):
    with pytest.raises(LimitExceeded):
        queries.evaluate([(expression, {})], {})


def test_syntax_is_checked_without_evaluating():
    assert queries.find_syntax_fault("pow(9, pow(9, 9))") is None
    assert "Parse error" in queries.find_syntax_fault("$.(")
    assert "characters" in queries.find_syntax_fault("1" * 5000)
