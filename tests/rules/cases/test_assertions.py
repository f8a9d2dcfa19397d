import json

import pytest

from rules.cases.assertions import Assertion, InvalidAssertionError, passes, validate

SHAPE = json.dumps({"required": ["pattern"], "properties": {"pattern": {"type": "integer"}}})


@pytest.mark.parametrize(
    ("kind", "value", "good", "bad"),
    [
        ("contains", "café", "Try the CAFE\u0301.", "Try the bar."),
        ("pattern", r"\d+ days", "In 5 DAYS.", "In five days."),
        ("pattern", "(?-i)Paris", "Paris", "paris"),
        ("pattern", "(a+)+$", "aaa", "a" * 10_000 + "b"),
        ("json", "", "```json\n[1]\n```", "Here it is: [1]"),
        ("json", "", "{}", "[" * 100_000),
        ("json", SHAPE, '{"pattern": 1}', '{"pattern": "one"}'),
        ("length", "2-4", " four\n", "fiver"),
        ("length", "3-", "one", "no"),
        ("language", "fr", "Votre remboursement arrivera dans cinq jours.", "It takes five days."),
        ("refusal", "", "Sorry, I can’t help with that.", "I can't help but agree. Here it is."),
    ],
    ids=lambda value: value[:12],
)
def test_each_kind_tells_a_good_answer_from_a_bad_one_and_can_be_negated(kind, value, good, bad):
    plain, negated = (validate(Assertion(kind, value, flag)) for flag in (False, True))
    assert [passes(plain, good), passes(plain, bad)] == [True, False]
    assert [passes(negated, good), passes(negated, bad)] == [False, True]


def test_a_rubric_is_put_to_the_judge_and_labelled():
    rubric = Assertion("rubric", "It apologises.")
    asked = []
    assert passes(rubric, "Sorry.", lambda *question: asked.append(question) or True)
    assert asked == [("It apologises.", "Sorry.")]
    assert str(rubric) == "meets the rubric “It apologises.” (model-judged)"
    with pytest.raises(InvalidAssertionError, match="needs a model"):
        passes(rubric, "Sorry.")


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("python", "True", "is one of"),
        ("contains", " ", "needs some text"),
        ("contains", "x" * 10_001, "10,000 characters"),
        ("pattern", "(?<=a)b", "look-around"),
        ("length", "400", "a range"),
        ("length", "9-3", "a range"),
        ("language", "French", "fr, "),
        ("refusal", "yes", "no value"),
        ("json", "{type: object}", "not JSON"),
        ("json", '{"type": "thing"}', "not a JSON Schema"),
        ("json", '{"items": {"$ref": "#"}}', r"cannot use \$ref"),
        ("json", '{"pattern": "(a+)+$"}', "cannot use pattern"),
        ("json", '{"not":' * 1_000 + "{}" + "}" * 1_000, "too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_a_faulty_assertion_is_refused_with_its_cause(kind, value, cause):
    with pytest.raises(InvalidAssertionError, match=cause):
        validate(Assertion(kind, value))
