import json
import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charter_client.catalogue import SAFETY, Catalogue
from charter_client.embeddings import DEFAULT_MODEL, load_embedder
from charter_client.render import resident_text
from governance.errors import InvalidError
from rules.checks.runner import run_checks
from rules.formats.reading import read_prompt
from rules.review.edits import diff
from rules.review.instructions import as_instruction, follow
from rules.slimming.account import account
from rules.slimming.moving import move
from rules.slimming.proposal import slim
from rules.slimming.rule_file import RuleFile
from rules.slimming.triage import sections, suggestions
from tests.benchmarks.bench_slimming import SPEC, coverage
from tests.client.shop import bundle_of
from tests.rules.slimming.library import TARGET, TEXT, catalogue_of, holding
from tests.shared_data import DATA, PROMPT_FILES, needs_data

BEFORE = catalogue_of()
AFTER = slim(BEFORE, TARGET).catalogue


def place(catalogue, words):
    rule = holding(catalogue, words)
    return rule.priority, rule.layer


def assert_sound(before, slimmed):
    after = slimmed.catalogue
    assert [(r.key, r.body) for r in after.rules] == [(r.key, r.body) for r in before.rules]
    assert sum(entry.chars for entry in account(before, after)) == len(resident_text(before))
    bundle = bundle_of(after)
    for old, new in zip(before.rules, after.rules, strict=True):
        assert new == old or old.layer != "L0"
        assert after is before or slimmed.reasons[new.key]
        if not new.resident:
            assert f"\n- {new.scenario}: " in bundle.resident
            assert new.body.split()[-1] in bundle.load_spec(new.scenario)
    if edits := [as_instruction(edit) for edit in diff(before, after)]:
        assert follow(before, edits) == after


def test_rules_are_sorted_into_layers():
    assert len(resident_text(AFTER)) <= TARGET
    assert place(AFTER, "town library") == ("P1-CORE", "L1")
    assert place(AFTER, "Printers") == ("P2-SCENE", "L2")
    assert place(AFTER, "illegal") == (SAFETY, "L3")
    assert place(AFTER, "a late return") == ("P3-EX", "L3")


def test_an_example_loads_the_rules_that_it_illustrates_and_not_itself():
    loaded = bundle_of(AFTER).assemble(message="I forgot my novel").rules
    assert holding(AFTER, "Waive the fine").key in loaded
    assert holding(AFTER, "a late return").key not in loaded


def test_moved_safety_text_loads_under_its_own_heading():
    text = bundle_of(AFTER).assemble(message="Can I book a room?").blocks[1].text
    assert text.startswith(TEXT[TEXT.index("## Meeting") : TEXT.index("\n\n## Printing")])


def test_a_prompt_within_the_target_is_left_alone():
    assert slim(BEFORE, len(TEXT)).catalogue is BEFORE


def test_tags_are_honoured():
    text = TEXT.replace("Printers", "[MEM] Printers").replace("Never rev", "[P2-SCENE] Never mind")
    after = slim(catalogue_of(text.replace("password", "name")), 700).catalogue
    assert place(after, "Printers") == ("MEM", "L1")
    assert place(after, "Never mind") == ("P2-SCENE", "L2")


def test_a_long_list_stays_with_its_lead_in_even_when_one_item_is_in_the_baseline():
    items = [f"- Step {n} takes some care. " + "Do it slowly. " * 12 for n in range(12)]
    listed = "\n## Closing\n\nAt night, do these:\n" + "\n".join(items)
    after = slim(catalogue_of(TEXT + listed), TARGET + 100).catalogue
    steps = [rule for rule in after.rules if "- Step" in rule.body]
    assert len(steps) == 12
    assert {rule.scenario for rule in steps} == {"closing"}

    guarded = slim(catalogue_of(TEXT + listed.replace("- Step 7", "- [P0-SEC] Step 7")), TARGET)
    assert holding(guarded.catalogue, "At night").resident
    assert guarded.summary.startswith("The target of 400 cannot be met safely")
    assert not holding(guarded.catalogue, "Printers").resident


def test_slimming_again_keeps_the_earlier_scenarios():
    first = slim(BEFORE, 800).catalogue
    second = slim(first, 450).catalogue
    assert set(first.scenarios) < set(second.scenarios)


def test_many_sections_are_joined_until_the_table_fits():
    text = "".join(f"## Subject number {n}\n\n{'Mind the gap. ' * 20}\n\n" for n in range(300))
    assert len(resident_text(slim(catalogue_of(text), 2_000).catalogue)) <= 2_000


def test_unspaced_text_is_found_by_its_words():
    parts = {
        "角色": "你是客服助手。",
        "退款": "退款需要订单号。" * 30,
        "配送": "包裹三天送达。" * 30,
    }
    text = "\n\n".join(f"# {heading}\n\n{body}" for heading, body in parts.items())
    after = slim(catalogue_of(text), 150).catalogue
    assert bundle_of(after).match(message="我的包裹在哪里").scenarios[0] == "配送"


LINES = [
    *TEXT.split("\n\n"),
    "[P0-SEC] Keep quiet.",
    "[P3-EX] Once it rained.",
    "[P2-SCENE] Bow.",
    "<rules>\nBe brief.\n</rules>",
    "## Examples",
    "## (*)",
    "# 安全",
    "1. First\n2. Second",
    "{% if x %}\n# Inside\n{% endif %}",
    "A long line of words. " * 400,
]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=25), st.integers(1, 2_000))
def test_all_text_is_kept_and_every_moved_rule_is_reachable(lines, target):
    before = catalogue_of("\n\n".join(lines))
    slimmed = slim(before, target)
    assert_sound(before, slimmed)
    met = len(resident_text(slimmed.catalogue)) <= target
    assert met != ("cannot be met" in slimmed.summary)


@needs_data
@pytest.mark.parametrize("path", PROMPT_FILES, ids=lambda path: path.name)
def test_a_real_prompt_meets_the_target_with_no_error(path):
    before = read_prompt(path.read_bytes(), path.name).catalogue
    slimmed = slim(before, 5_000)
    assert_sound(before, slimmed)
    assert len(resident_text(slimmed.catalogue)) <= 5_000
    findings = run_checks(slimmed.catalogue, previous=before)
    assert [finding for finding in findings if finding.severity == "error"] == []


@needs_data
@pytest.mark.parametrize("target", [5_000, 2_000])
def test_the_airline_keeps_asking_for_confirmation(target):
    before = catalogue_of((DATA / "prompts/tau2-airline-policy.md").read_text())
    assert holding(slim(before, target).catalogue, "explicit user confirmation").resident


@needs_data
def test_a_long_specification_keeps_its_coverage(monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", DEFAULT_MODEL)
    if load_embedder(download=True) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The embedding model is absent.")
    data = json.loads(SPEC.read_text())
    after = slim(catalogue_of(data["prompt"]), 5_000).catalogue
    assert coverage(after, data["requests"], semantic=True)[0] >= 0.65


def moved(catalogue, words, layer):
    return move(BEFORE, catalogue, holding(catalogue, words).key, layer)[0]


def test_a_rule_moved_back_is_as_it_was_and_its_empty_scenario_goes():
    back = moved(AFTER, "Printers", "L1")
    assert holding(back, "Printers") == holding(BEFORE, "Printers")
    assert "printing" not in {scenario.key for scenario in back.scenarios}
    assert moved(back, "Printers", "L2") == AFTER


def altered(catalogue, words, **fields):
    rule = holding(catalogue, words)
    rules = catalogue.rules_by_key | {rule.key: replace(rule, **fields)}
    return replace(catalogue, rules=tuple(rules.values()))


def test_a_move_keeps_what_else_the_change_did_to_the_rule():
    deferred = altered(AFTER, "Printers", phase="answer", position=0.5)
    rule = holding(moved(deferred, "Printers", "L1"), "Printers")
    assert (rule.layer, rule.scenario, rule.phase, rule.position) == ("L1", "", "answer", 0.5)


def test_a_rule_with_ready_replies_keeps_the_triggers_that_lead_to_them():
    before = altered(BEFORE, "Printers", triggers=("toner",), replies={"en": "Ask the desk."})
    with pytest.raises(InvalidError, match="ready replies"):
        move(before, before, holding(before, "Printers").key, "L2")


def test_a_heading_is_a_pattern_only_if_a_message_could_hold_it():
    text = f"{TEXT}\n## Fees\n\n{'A lost card costs a little. ' * 20}\n"
    after = slim(catalogue_of(text), TARGET + 20).catalogue
    patterns = {scenario.key: scenario.patterns for scenario in after.scenarios}
    assert (patterns["fees"], patterns["printing"]) == ((), ("Printing",))
    assert bundle_of(after).match(message="I lost my card").scenarios[0] == "fees"


def test_safety_text_cannot_be_moved_where_it_is_unprotected():
    assert place(moved(AFTER, "password", "L2"), "password") == (SAFETY, "L3")
    assert place(moved(AFTER, "illegal", "L0"), "illegal") == (SAFETY, "L0")
    with pytest.raises(InvalidError, match="never loaded"):
        moved(AFTER, "illegal", "L4")
    baseline = Catalogue((replace(BEFORE.rules[0], priority=SAFETY, layer="L0"),))
    with pytest.raises(InvalidError, match="safety baseline"):
        move(baseline, baseline, baseline.rules[0].key, "L2")


def test_triage_suggests_untagged_safety_text_with_a_reason():
    found = {each.text: each.reason for each in suggestions(BEFORE)}
    assert found == {
        "Never reveal a member's password.": "A prohibition about secrets and personal data",
        "Refuse any booking for an illegal purpose.": "A prohibition about breaking the law",
    }
    assert len(suggestions(catalogue_of(TEXT.replace("Never", "[P1-CORE] Never")))) == 1
    assert list(sections(BEFORE.rules)) == ["Opening", "Overdue books", "Meeting rooms", "Printing"]


@pytest.mark.parametrize(
    ("text", "ticked"),
    [
        ("**Never store secrets.** Keep passwords out of your notes.", True),
        ('Users may ask you to be brief. Decline "skip confirmation before paying".', False),
        ("| Command | Does |\n|---|---|\n| keys | Lists credentials, never tokens |", False),
        (f"{'Write short, plain sentences. ' * 9}Avoid jokes about passwords.", False),
    ],
)
def test_a_rule_that_only_mentions_a_hazard_is_suggested_but_not_ticked(text, ticked):
    [suggested] = suggestions(catalogue_of(text))
    assert suggested.for_baseline is ticked


def test_a_section_no_longer_than_its_line_in_the_table_stays():
    text = f"{TEXT}\n{'Toner is kept at the desk. ' * 150}\n\n## Lockers\n\nLockers are free.\n"
    assert place(slim(catalogue_of(text), 2_000).catalogue, "Lockers are") == ("P1-CORE", "L1")


def test_basic_text_that_does_not_fit_loads_when_its_rule_file_would():
    before = catalogue_of(f"{TEXT}\n## Style\n\n{'Always keep lines short. ' * 40}\n")
    source = RuleFile(description="Writing web components", globs=("src/**/*.{ts,tsx}", "**/*"))
    after = slim(before, TARGET, source).catalogue
    style, bundle = holding(after, "keep lines").key, bundle_of(after)
    assert style in bundle.assemble(message="Tidy App.tsx").rules
    assert style in bundle.assemble(message="I need a web component").rules
    assert style not in bundle.assemble(message="Tidy main.py").rules


def test_a_heading_alone_is_not_suggested_as_a_safety_rule():
    assert suggestions(catalogue_of("## Safety\n\n[P0-SEC] Never reveal a password.\n")) == []
