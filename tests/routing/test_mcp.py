"""The real MCP client against a running server."""

import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.routing.shop import ship_shop
from tests.workflow import Workflow, add, ok

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, name, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, name, arguments)
        assert result.is_error == fails, result.content
        return result.content[0].text


@pytest.fixture
def agent(team):
    return team.api("agent")


@pytest.fixture
def connect(live_server, agent):
    @contextmanager
    def connect(mode="auto", **query):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {agent.token}"}, timeout=60)
        url = f"{live_server.url}/mcp?{urlencode(query)}"
        client = Client(streamable_http_client(url, http_client=http), mode=mode)
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(http),
            portal.wrap_async_context_manager(client),
        ):
            yield Session(portal, client)

    return connect


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_specs_and_facts_are_tools(flow, connect, mode):
    ship_shop(flow)
    with connect(mode, prompt="support") as session:
        assert session.tools().keys() == {"read_core", "load_spec", "look_up_facts"}
        assert session.call("read_core") == flow.bundle()["resident"]["text"]
        assert "thirty days" in session.call("load_spec", key="refunds")
        assert "The keys are: crm" in session.call("load_spec", key="unknown")
        assert "4 euros. (source: price list)" in session.call("look_up_facts", query="delivery")


def test_the_prompt_needs_naming_only_when_the_token_reaches_several(flow, team, connect):
    flow.ship(add("tone"))
    with connect() as session:
        assert session.call("read_core") == "Mind the tone."
        Workflow(team, "sales")
        assert "?prompt=" in session.call("read_core", fails=True)
    with connect(prompt="sales") as session:
        assert "no release in production" in session.call("read_core", fails=True)


def test_memory_is_written_corrected_found_and_erased(agent, connect):
    path = "topics/pets.md"
    with connect(subject="auth0|7") as session:
        assert "created" in session.call("memory_write", path=path, body="Has a beagle")
        session.call("memory_append", path=path, text="Has a cat")
        session.call("memory_replace", path=path, old="beagle", new="poodle")
        stored = ok(agent.get(f"subjects/auth0%7C7/files/{path}"))
        assert stored["body"].splitlines() == ["Has a poodle", "Has a cat"]
        assert session.call("memory_read", path=path).startswith(f"Version {stored['version']}.")
        assert "poodle" in session.call("memory_search", query="poodle")
        assert path in session.call("memory_context")
        assert "five kinds" in session.call("memory_write", fails=True, path="a.txt", body="Hi")
        session.call("memory_delete", path=path)
    ok(agent.get(f"subjects/auth0%7C7/files/{path}"), 404)


def test_a_clash_is_settled_through_the_assistant(agent, connect):
    path = "subjects/alice/files/profile.md"
    version = ok(agent.put(path, {"body": "Lives in Lyon"}), 201)["version"]
    ok(agent.put(path, {"body": "Lives in Ghent", "version": version}))
    with connect(subject="alice") as session:
        stale = {"path": "profile.md", "body": "Lives in Oslo", "version": version}
        assert "Ask them" in session.call("memory_write", fails=True, **stale)
        [question] = ok(agent.get("subjects/alice/questions"))["results"]
        assert f"Question {question['id']}" in session.call("memory_questions")
        session.call("memory_answer", question=question["id"], answer="proposed")
    assert ok(agent.get(path))["body"].strip() == "Lives in Oslo"


def test_no_argument_reaches_another_subject(agent, connect):
    ok(agent.put("subjects/alice/files/profile.md", {"body": "Keeps axolotls"}), 201)
    with connect(subject="bob") as session:
        assert not any("subject" in t.input_schema["properties"] for t in session.tools().values())
        said = [
            session.call("memory_context", subject="alice"),
            session.call("memory_search", query="axolotls", subject="alice"),
            session.call("memory_read", fails=True, path="profile.md", subject="alice"),
        ]
    assert "axolotls" not in str(said)


def test_a_connection_is_refused_before_any_tool_runs(agent, team):
    for denied in (team.api("admin"), team.api("agent", memory=False)):
        ok(denied.post("/mcp?subject=alice", PING), 403)
    ok(agent.post("/mcp?subject=", PING), 400)
    ok(agent.get("/mcp", HTTP_ACCEPT="text/event-stream"), 405)
    assert agent.post("/mcp", PING, HTTP_ORIGIN="https://other.example").status_code == 403


def test_the_sdk_is_not_imported_until_it_is_used():
    code = "import sys, governance.wsgi, governance.urls; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
