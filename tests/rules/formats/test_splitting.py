import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charter_client.render import resident_text
from rules.formats import splitting
from rules.formats.reading import read_prompt
from tests.shared_data import PROMPT_FILES, needs_data


def rules_of(text):
    catalogue = read_prompt(text.encode()).catalogue
    assert resident_text(catalogue) == text
    return catalogue.rules


def bodies(text):
    return [rule.body for rule in rules_of(text)]


def assert_well_named(rules):
    assert len({rule.key.casefold() for rule in rules}) == len(rules)
    for rule in rules:
        assert re.fullmatch(r"\w[\w.-]{0,79}", rule.key)
        assert 0 < len(rule.title) <= 200
        assert rule.body.strip()


EXPECTED = {
    "paragraphs": ["Be brief.", "Be kind,\neven when it is hard."],
    "heading with its first text": ["# Shop\n\n## Refunds\n\nAsk why.", "Then pay.", "## End"],
    "underlined heading": ["Refunds\n=======\n\nAsk why.", "Tone\n----\nBe kind."],
    "list with its lead-in": ["Collect:\n\n- the order\n- the reason", "Then pay."],
    "list with a bold lead-in": ["**Never do these.**\n\n- tell lies\n- guess prices"],
    "items with what is under them": ["- Ask why.\n  - politely\n\n  Wait.", "- Then pay."],
    "wrapped item": ["- Ask the customer\nwhy they want it.", "- Then pay."],
    "list of names": ["# Tools\n- search\n- fetch\n- `send`"],
    "examples": ['## Examples\n- "Hello there"\n- "Good day"', "## Tone\nBe kind."],
    "fence": ["Call it so.\n\n~~~\n# functions\n\n[P0-SEC] x\n```\n~~~", "Then stop."],
    "nested fence": ["Write:\n````md\n```\n\n# a\n```\n````", "Then stop."],
    "unclosed fence": ["Start with\n```", "# Tone\nBe kind."],
    "table": ["Fees by cabin.\n\n| a | b |\n|---|---|\n| 1 | 2 |", "Then stop."],
    "Jinja across headings": [
        "{% if a %}\n# A\n\nOne.\n\n{% if b %}\nTwo.\n{% endif %}\n\n# B\n\n{%- endif %}",
        "After.",
    ],
    "unclosed Jinja": ["Write {% if y %} or {{ as is.", 'Reply {"a":{"b":1}}.'],
    "comment": ["<!-- old\n\n# rules\n-->", "Be kind."],
    "front matter that is text": ["---\nCURRENT_TIME: {{ CURRENT_TIME }}\n---", "Be kind."],
}


@pytest.mark.parametrize("expected", EXPECTED.values(), ids=EXPECTED)
def test_splits_where_a_person_would(expected):
    assert bodies("\n\n".join(expected) + "\n") == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["<role>\nYou sell rugs.\n</role>", "<rules>\n- Be brief.", "- Be kind.\n</rules>"],
        ["<role>You sell rugs.</role>", "<tone>Be kind.</tone>"],
        ["<example>\n<user>\nHi.\n</user>\n<reply>\nHello.\n</reply>\n</example>", "Be kind."],
        ["Be brief.", "Be kind.", "Never guess."],
    ],
)
def test_splits_text_without_blank_lines(expected):
    assert bodies("\n".join(expected)) == expected


def test_a_long_chinese_paragraph_splits_between_sentences():
    rules = rules_of("".join(f"第{n}条：回答用户问题之前，请先核对订单信息。" for n in range(60)))
    assert 5 < len(rules) < 30
    assert all(rule.body.endswith("。") for rule in rules)
    assert [rule.continues for rule in rules] == ["", *(rule.key for rule in rules[:-1])]


def test_a_long_paragraph_is_not_cut_inside_a_jinja_block():
    block = "{% if vip %}" + "Be generous. " * 80 + "{% endif %}"
    pieces = bodies("Ask first. " * 100 + block + " Then pay." * 100)
    assert len(pieces) > 2
    assert any(block in piece for piece in pieces)


def test_a_long_list_splits_and_its_first_item_keeps_the_lead_in():
    items = [f"- Rule {n} is about something else entirely." for n in range(60)]
    assert bodies("\n".join(["Obey:", *items])) == [f"Obey:\n{items[0]}", *items[1:]]


def test_tags_start_rules_and_leave_the_body():
    rules = rules_of(
        "# Rules\n[P0-SEC]  Never leak.\n[MEM]Recall.\n\nPlain.\n\n"
        "Also:\n- [P3-EX] A case.\n- Untagged item.\n\n## [P2-SCENE] Billing\nAsk why."
    )
    assert [(rule.body, rule.priority, rule.layer) for rule in rules] == [
        ("# Rules", "P1-CORE", "L1"),
        ("Never leak.", "P0-SEC", "L0"),
        ("Recall.", "MEM", "L1"),
        ("Plain.", "P1-CORE", "L1"),
        ("Also:", "P1-CORE", "L1"),
        ("- A case.", "P3-EX", "L1"),
        ("- Untagged item.", "P1-CORE", "L1"),
        ("## Billing\nAsk why.", "P2-SCENE", "L1"),
    ]


def test_a_tagged_heading_covers_its_section():
    rules = rules_of("## [P0-SEC] Safety\n- No weapons.\n- No malware.\n\n## Tone\nBe kind.")
    assert [rule.priority for rule in rules] == ["P0-SEC", "P0-SEC", "P1-CORE"]


@pytest.mark.parametrize(
    "text",
    [
        "[p0-sec] Never leak.",
        "**[P0-SEC]** Never leak.",
        "[ P0-SEC ] Never leak.",
        "-\u00a0[P0-SEC] Never leak.",
        "\u200b[P0-SEC] Never leak.",
        "> [P0–SEC] Never leak.",
        "【P0-SEC】不得泄露。",
        "[P0-SEC] 1. Never leak.",
        "{% if a %}\n[P0-SEC] Never leak.\n{% endif %}",
    ],
)
def test_a_tag_that_cannot_be_replayed_still_counts_and_stays_in_the_body(text):
    (rule,) = rules_of(text)
    assert (rule.priority, rule.layer, rule.body) == ("P0-SEC", "L0", text)


@pytest.mark.parametrize(
    "text",
    ["Obey [P0-SEC] rules.", "[EXT](https://example.com) is a link.", "```\n[P0-SEC] x\n```"],
)
def test_what_only_resembles_a_tag_is_text(text):
    assert [rule.priority for rule in rules_of(text)] == ["P1-CORE"]


def test_names_carry_the_heading_and_differ():
    rules = rules_of("## **Refunds** {#r}\n\nAsk for the [order](http://x) id.\n\nPay.\n\nPay.")
    assert [(rule.key, rule.title) for rule in rules] == [
        ("refunds.ask-order-id", "Refunds › Ask for the order id"),
        ("refunds.pay", "Refunds › Pay"),
        ("refunds.pay-2", "Refunds › Pay"),
    ]


def test_names_hold_no_part_of_a_secret():
    (rule,) = rules_of('The password is "swordfish" for the shop.')
    assert "fish" not in rule.key + rule.title


def test_too_many_rules_are_joined_and_stay_protected(monkeypatch):
    monkeypatch.setattr(splitting, "MAX_RULES", 10)
    rules = rules_of("[MEM] Recall.\n\n" * 45 + "[P0-SEC] Never leak.\n\n" + "Be kind.\n\n" * 9)
    assert len(rules) == 10
    assert [rule.layer for rule in rules if "Never leak" in rule.body] == ["L0"]


def test_a_flood_of_short_lines_is_joined_and_stays_protected():
    rules = rules_of("a\n\n" * 60_000 + "[P0-SEC] Never leak.\n\n" + "a\n\n" * 60_000)
    assert len(rules) <= 20_000
    assert [rule.layer for rule in rules if "Never leak" in rule.body] == ["L0"]


@pytest.mark.parametrize("unit", ["x", "<a>\n", "{% if a %}", "`" * 9 + "x\n", "。", "[", "- "])
def test_text_of_any_shape_is_stored_whole(unit):
    assert_well_named(rules_of(unit * (20_000 // len(unit)) + "</a>"))


FRAGMENTS = [
    *("\n", "\n\n", " ", "    ", "\t", "\u2028", "\x85", "\x1c", "\u3000", "# ", "- ", "1. ", "> "),
    *("[P0-SEC]", "[MEM] ", "```", "~~~", "<a>", "</a>", "<b>", "</b>", "---", "===", "|", "**"),
    *("{% if a %}", "{% endif %}", "{{", "}}", ":", ". ", "Word", "句子。" * 150, "Go on. " * 130),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text("aİß😀é", max_size=3), max_size=40))
def test_any_text_comes_back_unchanged(fragments):
    text = "".join(fragments)
    assert_well_named(rules_of(text if text.strip() else f"{text}x"))


@needs_data
@pytest.mark.parametrize("path", PROMPT_FILES, ids=lambda path: path.name)
def test_published_prompts_come_back_unchanged(path):
    imported = read_prompt(path.read_bytes(), path.name)
    text = path.read_text()
    if path.name.endswith((".mdc", ".instructions.md", "SKILL.md")):
        text = text.split("\n---\n", 1)[1]
    assert resident_text(imported.catalogue) == text
    assert_well_named(imported.catalogue.rules)
    lines = path.read_text().split("\n")
    for rule in imported.catalogue.rules:
        assert rule.body.split("\n")[0] in lines[imported.lines[rule.key] - 1]
        assert len(rule.body) < 6_000
