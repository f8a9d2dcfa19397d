"""A prompt that is set up once for a module's tests, as Django's `setUpTestData` does for a class.

Tests that commit, such as those with threads or a live server, cannot share one.
"""

from copy import copy

import pytest
from django.db import transaction

from tests.team import Team
from tests.workflow import Workflow


@pytest.fixture(scope="module")
def module_flow(django_db_setup, django_db_blocker):
    with pytest.MonkeyPatch.context() as patch, django_db_blocker.unblock(), transaction.atomic():
        patch.setenv("CHARTER_EMBEDDING_MODEL", "")
        yield Workflow(Team("acme"))
        transaction.set_rollback(True)


@pytest.fixture
def flow(module_flow, db):
    """A copy, so that what one test's flow remembers does not outlive its rows."""
    return copy(module_flow)


@pytest.fixture
def team(flow):
    return flow.team
