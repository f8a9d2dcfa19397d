import pytest

from tests.rules.evaluation.lab import Lab
from tests.scripted_model import ScriptedModel


@pytest.fixture
def lab(flow):
    with ScriptedModel() as model:
        yield Lab(flow, model)
