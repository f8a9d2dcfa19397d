import json
from datetime import date

import pytest
from django.utils import timezone

from memory import admission, lines
from tests.memory.person import every_table
from tests.shared_data import DATA, needs_data

SECRET = "The wifi password is " + "Tr0ub4dor&3x"


@pytest.mark.parametrize(
    ("kind", "home"),
    [("task-state", "task system"), ("external-fact", "tool"), ("secret", "password manager")],
)
def test_a_declared_kind_is_refused_with_where_it_belongs(alice, kind, home):
    reply = alice.put("topics/a.md", "Something", kind=kind)
    assert reply.status_code == 422
    assert home in reply.json()["detail"]


@pytest.mark.parametrize(
    "line",
    ["**TODO**: ship", "- [ ] call back", "Step 3 of 5 done", "The current gold price is $2,400"],
)
def test_an_unmistakable_line_is_refused_unless_the_writer_vouches_for_it(alice, line):
    assert alice.put("topics/a.md", line).status_code == 422
    assert alice.put("topics/a.md", line, kind="domain").status_code == 201


@pytest.mark.parametrize(
    "line",
    [
        "In progress: a PhD in marine biology",
        "Next steps: she wants every answer to end with them",
        "Step 2 of 3 is where she gets stuck, so explain it slowly",
        "At step 4 of 12 in his recovery programme",
        "- [x] Vegetarian",
        "The current price of her subscription is 12 euros",
    ],
)
def test_a_line_that_only_looks_like_task_state_is_kept_for_an_early_review(alice, line):
    reply = alice.put("profile.md", line)
    assert reply.status_code == 201
    assert "short-lived" in reply.json()["notes"][0]


@pytest.mark.parametrize("field", ["body", "summary", "aliases", "source"])
def test_a_secret_is_refused_in_any_field_and_never_echoed(alice, field):
    sent = {"body": "Likes tea", field: [SECRET] if field == "aliases" else SECRET}
    reply = alice.put("profile.md", **sent)
    assert (reply.status_code, reply.json()["code"]) == (422, "secret")
    assert "tr0ub4dor" not in reply.text.lower() + every_table()


def test_a_secret_cannot_be_made_by_an_edit(alice):
    alice.put("profile.md", "The wifi password is unknown")
    assert alice.replace("profile.md", "unknown", SECRET.split()[-1]).status_code == 422
    assert alice.patch("profile.md", append=SECRET).status_code == 422


def test_card_numbers_are_masked_and_the_reply_says_so(alice):
    line = "Pays with 4111 1111 1111 1111"
    reply = alice.put("profile.md", line).json()
    assert reply["body"] == "Pays with [masked]"
    assert "card number was masked" in reply["notes"][0]
    assert alice.patch("profile.md", append=line).json()["outcome"] == "unchanged"
    assert alice.put("topics/4111 1111 1111 1111.md", "A card").status_code == 422
    assert "4111 1111" not in every_table()


@pytest.mark.parametrize(
    ("line", "days"), [("Is in Rome this week", 14), ("Was born in Rome", 180)]
)
def test_a_line_that_looks_short_lived_is_kept_with_an_early_review(alice, line, days):
    reply = alice.put("profile.md", line).json()
    assert (date.fromisoformat(reply["review_on"]) - timezone.localdate()).days == days
    assert bool(reply["notes"]) == (days == 14)


@needs_data
def test_no_ordinary_file_is_refused_or_changed():
    for conversation in json.loads((DATA / "memory-locomo.json").read_text()):
        for body in conversation["files"].values():
            admission.check_undeclared(lines.facts(body))
            assert admission.admit(body, []) == body
