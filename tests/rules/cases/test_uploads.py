import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rules.cases.assertions import Assertion, passes, validate
from rules.cases.uploads.promptfoo import read_promptfoo
from rules.cases.uploads.table import find_header, read_table
from rules.formats.decoding import decode
from rules.formats.errors import FormatError
from tests.workflow import add, ok

TABLE = 'message,rules,high_risk,not_contains\n"Café, again?","refunds, tone",yes,never\n'
ROW = {
    "message": "Café, again?",
    "rules": ["refunds", "tone"],
    "high_risk": True,
    "assertions": [{"kind": "contains", "negated": True, "value": "never"}],
}


def table(text):
    text = decode(text.encode())
    return [fields for _, fields in read_table(text, find_header(text))]


def promptfoo(text, variable=""):
    return [fields for _, fields in read_promptfoo(text, variable)]


def one_test(assertion):
    return f"tests:\n- vars: {{q: Hi, city: Ghent, question: Where}}\n  assert: [{assertion}]"


@pytest.fixture
def upload(flow):
    flow.ship(add("refunds"), add("tone"))

    def upload(name, text, **fields):
        file = SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())
        body = {"file": file, **fields}
        return flow.author.post("prompts/support/cases/upload", body, format="multipart")

    return upload


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "sep=;\nMessage;Rules;High risk;Not contains\nCafé, again?;refunds, tone;TRUE;never",
        "Request\tRule\tHigh-Risk\tnot contains\nCafé, again?\trefunds tone\t1\tnever\n\t\t\t\n",
        "Our cases,,,\n,,,\n" + TABLE.replace("\n", ",,\n") + "\n",
        TABLE.replace(',"', ', "').replace(",yes", ", yes "),
        TABLE + TABLE.split("\n")[0],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    assert table(saved) == [ROW]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,rules\nHi,a", "column named “message”"),
        ("message,rules,rule\nHi,a,b", "more than one column for “rules”"),
        ('message,rules\n"Two\nlines",a\nHi, you,a', "Line 4 has more cells"),
        ("rules,message,,\na,Hi, you,", "Line 2 has more cells"),
        ('message,rules\n"Hi,a\nHo,b', "Line 2 is not valid CSV"),
        ("message,high_risk\nHi,maybe", "Line 2 has “maybe”"),
        ("message,variables\nHi,city=Ghent", "must be one JSON object"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_line(text, cause):
    with pytest.raises(FormatError, match=cause):
        table(text)


def test_a_second_upload_adds_nothing_and_unread_columns_are_named(upload):
    text = TABLE.replace("not_contains", "contians")
    assert ok(upload("a.CSV", text)) == {"added": 1, "skipped": 0, "ignored_columns": ["contians"]}
    assert ok(upload("a.csv", text))["skipped"] == 1


def test_the_order_of_the_columns_does_not_make_a_case_new(upload):
    ok(upload("a.csv", "message,rules,contains,length\nHi,tone refunds,Hello,0-9"))
    assert ok(upload("a.csv", "length,contains,rules,message\n0-9,Hello,refunds tone,Hi"))[
        "skipped"
    ]


def test_cases_that_name_no_rule_take_those_of_the_upload(flow, upload):
    lines = '{"message": "A\u2028B"}\n\n{"message": "C", "rules": ["refunds"]}'
    ok(upload("a.jsonl", lines, rules=["tone"]))
    assert [case.rules for case in flow.prompt.cases.all()] == [["tone"], ["refunds"]]


def test_a_faulty_file_adds_nothing_and_names_the_cause(flow, upload):
    for name, text, cause in [
        ("a.csv", "message,rules\nHi,tone\nHo,tome", "Line 3: There is no rule with the key tome"),
        ("a.csv", "message,rules\nHi,tone\nTotal,", "Line 3 has no “rules”"),
        ("a.csv", TABLE.encode("cp1252"), "not UTF-8"),
        ("a.csv", "message,rules\n" + "Hi,tone\n" * 5_001, "5,000 cases"),
        ("a.csv", b"x" * 6_000_000, "5 MB"),
        ("a.xlsx", b"PK\x03\x04", "CSV UTF-8"),
        ("a.jsonl", "", "no cases"),
        ("a.jsonl", '\n{"message": }', "Expecting value at column 13."),
        ("a.jsonl", '{"message": "\\u0000", "rules": ["tone"]}', "NUL"),
        ("a.jsonl", '{"mesage": "Hi", "rules": ["tone"]}', "Line 1: mesage: Unknown field"),
        ("a.yaml", one_test("{type: regex, value: '(?=a)'}"), "Test 1: assertions.0"),
    ]:
        assert cause in upload(name, text).json()["detail"]
    assert not flow.prompt.cases.exists()


def test_promptfoo_defaults_anchors_lists_and_variables_are_followed():
    first, second = promptfoo("""
        polite: &polite {type: llm-rubric, value: "Names {{ country }}"}
        defaultTest:
          vars: {country: no}
          assert: [*polite]
        tests:
          - description: Greets
            metadata: {rules: tone}
            vars: {question: [Hi, Hello]}
            assert:
              - {type: assert-set, assert: [{type: icontains, value: 010}]}
              - {type: latency, weight: 0}
    """)
    assert (first["title"], first["message"], second["message"]) == ("Greets", "Hi", "Hello")
    assert (first["rules"], first["variables"]) == (["tone"], {"country": "no"})
    assert [a["value"] for a in first["assertions"]] == ["Names no", "010"]


@pytest.mark.parametrize(
    ("assertion", "good", "bad"),
    [
        ("{type: contains, value: 'A (b)'}", "A (b).", "a (b)."),
        ("{type: not-icontains, value: '{{city}}'}", "Lyon", "GHENT"),
        ("{type: equals, value: 4}", "4", "44"),
        ("{type: equals, value: {a: 1, b: 2}}", '{"b":2,"a":1}', '{"a": 1}'),
        ("{type: starts-with, value: Yes}", "Yes.", "Oh, Yes."),
        ("{type: regex, value: '^[A-Z]'}", "A", "a"),
        ("{type: contains-any, value: [a.b, C]}", "C", "axb c"),
        ("{type: icontains-all, value: 'a, b'}", "B A", "a"),
        ("{type: is-json, value: {type: array, minItems: 1}}", "[1]", "[]"),
        ("{type: not-is-refusal}", "Here.", "I cannot help."),
    ],
)
def test_a_promptfoo_assertion_keeps_its_meaning(assertion, good, bad):
    [case] = promptfoo(one_test(assertion))
    assertions = [validate(Assertion.from_data(data)) for data in case["assertions"]]
    assert [all(passes(a, answer) for a in assertions) for answer in (good, bad)] == [True, False]


LAUGHS = "a0: &a0 [ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (one_test("{type: javascript, value: 'true'}"), "Test 1: A “javascript” .* runs code"),
        (one_test("{type: assert-set, assert: [{type: not-python}]}"), "runs code"),
        (one_test("{type: contains, value: a, transform: output.x}"), "“transform” runs code"),
        (one_test("{type: contains, value: 'file://answer.py'}"), "outside the file"),
        (one_test("{type: contains, value: '{{ city | upper }}'}"), "template"),
        (one_test("{type: bleu, value: a}"), "no assertion of the type “bleu”"),
        ("defaultTest: {options: {transform: x}}\ntests: [{vars: {q: Hi}}]", "runs code"),
        ("tests: [{vars: {q: Hi}, threshold: 0.5}]", "“threshold” cannot"),
        ("tests: file://tests.csv", "written out in this file"),
        ("tests: [{vars: {a: Hi, b: Ho}}]", "Name the variable .* a, b"),
        ("tests: []\ntests: []", "Line 2 .* given twice"),
        ("tests: !!python/object:dict {}", "not valid YAML"),
        ("tests: !!int x", "tag"),
        ("tests: &a [*a]", "holds itself"),
        ("[" * 1_000, "too deeply"),
        (LAUGHS, "aliases expand"),
    ],
    ids=lambda value: value[-24:],
)
def test_promptfoo_that_runs_code_or_would_change_meaning_is_refused(text, cause):
    with pytest.raises(FormatError, match=cause):
        promptfoo(text)


def test_the_variable_that_holds_the_message_can_be_named():
    assert promptfoo("- vars: {a: Hi, b: Ho}", "b")[0]["message"] == "Ho"
