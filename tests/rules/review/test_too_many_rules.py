from rules.review import instructions
from tests.workflow import add, ok, retire


def test_rules_that_a_change_retires_make_room_for_those_it_adds(flow, monkeypatch):
    monkeypatch.setattr(instructions, "MAX_RULES", 2)
    flow.ship(add("tone"), add("brevity"))
    more = {"title": "More", "edits": [add("third")]}
    assert "2 rules" in ok(flow.author.post(f"{flow.path}/changes", more), 413)["detail"]
    assert flow.propose(add("third"), retire("tone"))["state"] == "open"
