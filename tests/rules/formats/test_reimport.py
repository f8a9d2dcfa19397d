import math
from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from charter_client.catalogue import Catalogue, Rule, Scenario, Settings
from charter_client.render import resident_text
from rules.formats.positions import settle
from rules.formats.reading import read_prompt
from rules.formats.reimport import reimport
from tests.shared_data import DATA, needs_data

GREET = "Greet the customer by name."
REFUND = "Refund any order within 30 days of its delivery."
PRIVATE = "Never share another customer's address."


def read(*paragraphs):
    return read_prompt("\n\n".join(paragraphs).encode()).catalogue


def edited(catalogue, index, **fields):
    rules = list(catalogue.rules)
    rules[index] = replace(rules[index], **fields)
    return replace(catalogue, rules=tuple(rules))


def test_a_first_import_is_the_file():
    assert reimport(Catalogue(), read(GREET, REFUND)) == read(GREET, REFUND)


def test_an_equal_file_undoes_nothing_that_the_team_did():
    file = read(GREET, REFUND, PRIVATE)
    current = edited(file, 1, key="money", layer="L2", priority="P2-SCENE", scenario="billing")
    current = edited(current, 2, priority="P0-SEC", layer="L0", title="Privacy")
    current = replace(
        current, scenarios=(Scenario(key="billing"),), settings=Settings(resident_budget=99)
    )
    assert reimport(current, file) == current


def test_an_edited_rule_keeps_all_but_its_text():
    current = edited(read(GREET, REFUND), 1, layer="L3", triggers=("refund",))
    later = "Always refund any order within 60 days of its delivery."
    assert reimport(current, read(GREET, later)) == edited(current, 1, body=later)


def test_an_edited_chinese_rule_keeps_its_key():
    current = read("回答之前请先核对用户的订单信息。")
    (rule,) = reimport(current, read("每次回答之前都要先核对用户的订单信息。")).rules
    assert rule.key == current.rules[0].key


def test_a_rule_keeps_its_key_when_its_heading_passes_to_a_new_one():
    heading = "# How to speak with the customers of our shop"
    current = read(heading, "Be brief.")
    assert reimport(current, read(heading, GREET, "Be brief.")).rules[1].key == current.rules[0].key


def test_a_new_copy_of_a_text_leaves_the_old_copy_alone():
    current = read(GREET, REFUND, PRIVATE)
    assert reimport(current, read(PRIVATE, GREET, REFUND, PRIVATE)).rules[1:] == current.rules


def test_a_new_tag_in_the_file_wins():
    (rule,) = reimport(read(PRIVATE), read(f"[P0-SEC] {PRIVATE}")).rules
    assert (rule.key, rule.priority, rule.layer) == (read(PRIVATE).rules[0].key, "P0-SEC", "L0")


def test_inserting_or_moving_a_rule_touches_no_other():
    current = read(GREET, REFUND, PRIVATE)
    later = reimport(current, read(PRIVATE, GREET, "Be brief.", REFUND))
    assert [rule.body for rule in later.rules if rule not in current.rules] == [
        PRIVATE,
        "Be brief.",
    ]


def test_a_vanished_rule_goes_but_facts_and_replies_stay():
    fact = Rule(key="price", body="Rugs cost 90.", layer="L4", position=5)
    reply = Rule(key="hello", body="Hello", layer="L3", replies={"en": "Hi!"}, position=6)
    greet, refund = read(GREET, REFUND).rules
    assert reimport(Catalogue((greet, refund, fact, reply)), read(GREET)).rules == (
        greet,
        fact,
        reply,
    )


def test_a_new_rule_inherits_no_key():
    key = read(GREET).rules[0].key
    current = edited(read(REFUND), 0, key=key)
    assert reimport(current, read(GREET), retired=[f"{key}-2"]).rules[0].key == f"{key}-3"


def test_positions_are_renumbered_when_none_is_left_between_neighbours():
    assert settle([1, None, math.nextafter(1, 2)]) == [1, 2, 3]


PARAGRAPHS = [
    GREET,
    REFUND,
    REFUND.replace("30", "9"),
    f"[P0-SEC] {PRIVATE}",
    "# A",
    "句子。" * 200,
]
files = st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=8).map(lambda p: read(*p))


@given(files, files)
def test_any_later_file_is_reproduced_and_then_changes_nothing(first, second):
    later = reimport(first, second)
    assert resident_text(later) == resident_text(second)
    assert len(later.rules_by_key) == len(later.rules)
    assert all(a.position < b.position for a, b in pairwise(later.rules))
    assert reimport(later, second) == later


@needs_data
def test_a_real_prompts_unchanged_rules_keep_their_keys_through_its_history():
    current = Catalogue()
    for path in sorted(DATA.glob("growth/*.md")):
        later = reimport(current, read_prompt(path.read_bytes()).catalogue)
        assert resident_text(later) == path.read_text()
        keys = {rule.body: rule.key for rule in later.rules}
        assert all(keys.get(rule.body, rule.key) == rule.key for rule in current.rules)
        current = later
