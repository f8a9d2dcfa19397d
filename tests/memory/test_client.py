import pytest
from anthropic import Anthropic
from anthropic.tools import ToolError

from charter_client import Charter, ProblemError
from charter_client.memory import SubjectMemory
from charter_client.memory.anthropic_tool import MemoryTool
from governance.api.pagination import Pages
from tests.client.loopback import Loopback


@pytest.fixture
def charter(live_server, alice):
    with Charter(live_server.url, alice.api.token) as charter:
        yield charter


@pytest.fixture
def memory(charter):
    return SubjectMemory(charter, "alice", source="Web chat")


def test_the_client_reaches_every_part_of_a_subject(charter, monkeypatch):
    monkeypatch.setattr(Pages, "page_size", 1)
    memory = SubjectMemory(charter, "auth0|7 ?#%", source="Web chat")
    first = memory.write("people/José #1.md", "In Lyon", aliases=["Jo"])
    memory.write("profile.md", "Runs")
    memory.append("profile.md", "Swims")
    memory.replace(first["path"], "Lyon", "Ghent")
    with pytest.raises(ProblemError, match="wait for the person"):
        memory.write(first["path"], "In Oslo", version=first["version"])
    memory.answer(next(memory.questions())["id"], "proposed")

    assert [file["path"] for file in memory.files()] == ["people/José #1.md", "profile.md"]
    assert [v["body"] for v in memory.history(first["path"])] == ["In Oslo", "In Ghent", "In Lyon"]
    assert memory.search("jo")["results"][0]["snippet"] == "In Oslo"
    assert memory.context()["profile"] == "Runs\nSwims"
    assert "Swims" in charter.recall("auth0|7 ?#%", "swimming").recall[0]
    assert "/me/enter/" in memory.portal_link()
    assert memory.erase() == 2


def test_neither_an_id_nor_a_path_can_lead_to_another_subject(charter, memory):
    with pytest.raises(ValueError, match="slash"):
        SubjectMemory(charter, "bob/files/profile.md")
    with pytest.raises(ValueError, match="cannot be a name"):
        memory.read("../../bob/files/profile.md")


def test_the_sdks_tool_runner_reads_and_writes_memory(memory, alice):
    path = "/memories/people/Ines.md"
    script = [
        {"command": "create", "path": "/memories/notes.txt", "file_text": "Runs"},
        {"command": "create", "path": path, "file_text": "Lives in Lyon\nSmokes\n"},
        {"command": "str_replace", "path": path, "old_str": "Lyon", "new_str": "Ghent"},
        {"command": "str_replace", "path": path, "old_str": "Smokes\n"},
        {"command": "insert", "path": path, "insert_line": 0, "insert_text": "My sister\n"},
        {"command": "view", "path": path, "view_range": [2, 2]},
        {"command": "rename", "old_path": path, "new_path": "/memories/people/Inês.md"},
        {"command": "view", "path": "/memories"},
    ]

    def play(request):
        turn = len(server.requests) - 1
        uses = [
            {"type": "tool_use", "id": f"t{turn}", "name": "memory", "input": c} for c in script
        ]
        content = uses[turn : turn + 1]
        return 200, {
            "id": f"m{turn}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": content or [{"type": "text", "text": "Done."}],
            "stop_reason": "tool_use" if content else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    with Loopback() as server, Anthropic(api_key="none", base_url=server.url) as sdk:
        server.answer = play
        sdk.beta.messages.tool_runner(
            model="scripted",
            max_tokens=100,
            max_iterations=len(script) + 1,
            messages=[{"role": "user", "content": "Remember my sister."}],
            tools=[MemoryTool(memory)],
        ).until_done()

    results = [request.json["messages"][-1]["content"][0] for request in server.requests[1:]]
    assert [bool(result.get("is_error")) for result in results] == [True] + [False] * 7
    assert "people/NAME.md" in str(results[0]["content"])
    assert "\n     2\tLives in Ghent\n" in results[5]["content"]
    assert "/memories/people/Inês.md\tMy sister" in results[7]["content"]
    assert alice.body("people/Inês.md") == "My sister\nLives in Ghent\n"


def test_the_tool_refuses_bad_commands_and_changes_nothing(memory, alice):
    alice.put("people/Ines.md", "Runs")
    paths = ["/memoriessub", "/memories/", "/memories", "/memories/people/..", "/memories//", ""]
    commands = [
        *({"command": "delete", "path": path} for path in [*paths, "/memories/people-old", None]),
        {"command": "create", "path": "/memories/people/Ines.md", "file_text": "Unread"},
        {"command": "insert", "path": "/memories/people/Ines.md", "insert_line": "1"},
        {"command": "view", "path": "/memories/people/Ines.md", "view_range": [1]},
        {"command": "format"},
    ]
    for command in commands:
        with pytest.raises(ToolError):
            MemoryTool(memory).call(command)
    assert alice.body("people/Ines.md") == "Runs"


def test_the_tool_deletes_one_folder_exactly(memory, alice):
    for path in ("people/a.md", "people/b.md", "topics/people.md"):
        alice.put(path, f"About {path}")
    MemoryTool(memory).call({"command": "delete", "path": "/memories/people/"})
    assert alice.paths() == ["topics/people.md"]


def test_rewriting_a_viewed_file_keeps_what_another_surface_added(memory, alice):
    alice.put("profile.md", "Runs\n")
    tool, path = MemoryTool(memory), "/memories/profile.md"
    tool.call({"command": "view", "path": path})
    alice.patch("profile.md", append="Swims")
    for text in ("Runs\nKnits\n", "Runs\nKnits\nSings\n"):
        assert "merged" in tool.call({"command": "create", "path": path, "file_text": text})
    assert alice.body("profile.md") == "Runs\nSwims\nKnits\nSings\n"


def test_an_edit_that_changes_nothing_does_not_count_as_reading(memory, alice):
    alice.put("profile.md", "Runs\n")
    tool, path = MemoryTool(memory), "/memories/profile.md"
    tool.call({"command": "view", "path": path})
    alice.patch("profile.md", append="Swims")
    tool.call({"command": "insert", "path": path, "insert_line": 0, "insert_text": "Runs"})
    tool.call({"command": "create", "path": path, "file_text": "Runs\nKnits\n"})
    assert alice.body("profile.md") == "Runs\nSwims\nKnits\n"
