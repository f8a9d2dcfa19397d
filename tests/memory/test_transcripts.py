import json
import threading

import pytest

from memory import transcripts
from tests.memory.person import every_table
from tests.scripted_model import ScriptedModel

PASSWORD = "Tr0ub4dor" + "&3x"
MESSAGES = [{"role": "user", "content": f"I keep bees, zqsaid. My password is {PASSWORD}"}]


def test_proposed_facts_pass_the_filter_and_nothing_is_kept(alice):
    alice.put("profile.md", "Runs")
    alice.put("topics/chess.md", "Plays chess")
    alice.delete("topics/chess.md")
    offered = [
        ("topics/bees.md", "Keeps bees", "domain"),
        ("profile.md", "Pays with 4111 1111 1111 1111", "identity"),
        ("profile.md", "Runs", "identity"),
        ("profile.md", "Plays chess", "identity"),
        ("profile.md", f"Their password is {PASSWORD}", "identity"),
        ("areas/hive.md", "Is halfway through the order form", "task-state"),
        ("notes.txt", "Likes honey", "preference"),
    ]
    facts = [dict(zip(("path", "text", "kind"), fact, strict=True)) for fact in offered]
    with ScriptedModel(lambda asked: f"```json\n{json.dumps(facts)}\n```") as model:
        reply = alice.post("proposals", messages=MESSAGES).json()

    assert [fact["text"] for fact in reply["facts"]] == ["Keeps bees", "Pays with [masked]"]
    assert len(reply["refused"]) == 4
    assert "zqsaid" in model.asked[0].user
    assert PASSWORD not in model.asked[0].text + str(reply)
    assert not [word for word in ("zqsaid", "bees") if word in every_table()]


@pytest.mark.parametrize("answer", ["Sure!", "[1]", '[{"path": "profile.md"}]'])
def test_an_answer_that_is_not_a_list_of_facts_is_a_502(alice, answer):
    with ScriptedModel(lambda asked: answer):
        assert alice.post("proposals", messages=MESSAGES).status_code == 502


def test_without_a_model_the_reply_says_how_to_set_one(alice):
    assert "CHARTER_LLM_URL" in alice.post("proposals", messages=MESSAGES).json()["detail"]


def test_the_model_is_not_called_past_a_limit_or_during_a_pause(alice, monkeypatch):
    with ScriptedModel() as model:
        long = [{"role": "user", "content": "a" * (transcripts.MAX_TRANSCRIPT + 1)}]
        assert alice.post("proposals", messages=long).status_code == 413
        monkeypatch.setattr(transcripts, "_calls", threading.Semaphore(0))
        assert alice.post("proposals", messages=MESSAGES).status_code == 429
        alice.pages().post("/me/pause", {"paused": "yes"})
        assert alice.post("proposals", messages=MESSAGES).json()["code"] == "paused"
    assert model.asked == []
