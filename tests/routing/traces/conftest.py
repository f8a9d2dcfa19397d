import pytest

from tests.routing.traces.traffic import LAMP
from tests.workflow import add


@pytest.fixture(autouse=True)
def without_embeddings(monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")


@pytest.fixture
def agent(flow, team):
    """An agent token, for a prompt whose release 1 is in production."""
    flow.ship(add("tone"), LAMP)
    return team.api("agent")
