import pytest
from hypothesis import settings

from tests.team import Team
from tests.workflow import Workflow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def team(db):
    return Team("acme")


@pytest.fixture
def other_team(db):
    return Team("globex")


@pytest.fixture
def flow(team):
    return Workflow(team)
