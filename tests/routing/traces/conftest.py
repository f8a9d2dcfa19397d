import pytest

from tests.prepared import flow, module_flow, team  # noqa: F401
from tests.routing.traces.traffic import LAMP
from tests.workflow import add


@pytest.fixture(scope="module")
def shipped(module_flow):  # noqa: F811
    module_flow.ship(add("tone"), LAMP)


@pytest.fixture
def agent(shipped, team):  # noqa: F811
    """An agent token, for a prompt whose release 1 is in production."""
    return team.api("agent")
