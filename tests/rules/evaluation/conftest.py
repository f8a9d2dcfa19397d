import pytest

from tests.prepared import flow, module_flow, team  # noqa: F401
from tests.rules.evaluation.lab import Lab, ship_rules
from tests.scripted_model import ScriptedModel
from tests.team import Team
from tests.workflow import Workflow


@pytest.fixture(scope="module")
def shipped(module_flow):  # noqa: F811
    ship_rules(module_flow)


@pytest.fixture
def lab(shipped, flow):  # noqa: F811
    with ScriptedModel() as model:
        yield Lab(flow, model)


@pytest.fixture
def committed_lab(transactional_db, monkeypatch):
    """For tests in which another thread or process reads the rows."""
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    with ScriptedModel() as model:
        yield Lab(ship_rules(Workflow(Team("acme"))), model)
