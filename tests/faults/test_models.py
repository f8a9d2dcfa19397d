"""An embedding model that cannot be had, and a language model that never answers."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from governance.jobs.worker import THREADS
from governance.server.web import BLOCKING_THREADS
from tests.benchmarks.harness import eventually
from tests.faults.callers import PROMPT, Team
from tests.faults.load import LONG_TEXT
from tests.scripted_model import ScriptedModel
from tests.workflow import add, ok


def test_without_the_embedding_model_all_goes_by_keyword(stack, tmp_path):
    stack.env |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    team = Team(stack, stack.web())
    team.ship(add("tone"), add("lamp", "Tell them to unplug it.", "P3-EX", triggers=["lamp"]))
    team.checked(team.propose(add("long", LONG_TEXT)))
    ok(team.agent("PUT", "subjects/alice/files/topics/home.md", {"body": "Has a red lamp."}), 201)

    request = {"message": "My lamp is smoking", "subject": "alice"}
    turn = ok(team.agent("POST", f"{PROMPT}/assemble", request))
    blocks = {block["name"]: block for block in turn["blocks"]}
    assert blocks["matched"]["rules"] == ["lamp"]
    assert "red lamp" in blocks["recall"]["text"]
    assert not list(tmp_path.rglob("*.onnx"))


def test_a_language_model_that_hangs_holds_up_only_what_needs_it(stack):
    answering = Event()
    with (
        ScriptedModel(lambda asked: answering.wait() and "[]") as model,
        ThreadPoolExecutor(BLOCKING_THREADS) as pool,
    ):
        try:
            stack.env |= model.environ
            team = Team(stack, stack.web())
            team.ship(add("tone"))
            team.add_case("Hello", "tone")
            runs = [team.evaluate() for _ in range(THREADS)]
            eventually(lambda: model.asked)
            transcript = {"messages": [{"role": "user", "content": "I live in Ghent."}]}
            readings = [
                pool.submit(
                    team.agent.once, "POST", "subjects/alice/proposals", transcript, timeout=None
                )
                for _ in range(BLOCKING_THREADS)
            ]
            assert next(as_completed(readings, timeout=60)).result().status_code == 429

            team.promote(team.merge(team.propose(add("long", LONG_TEXT))))
            assert ok(team.agent.once("GET", f"{PROMPT}/bundle"))["release"] == 2
        finally:
            answering.set()
        eventually(lambda: all(team.author.get(run)["ended_at"] for run in runs))
