"""The client's example prompt, released through review."""

from charter_client.catalogue import Catalogue
from rules.review.edits import diff
from rules.review.instructions import as_instruction
from tests.client.shop import SHOP


def ship_shop(flow, *more):
    return flow.ship(*map(as_instruction, diff(Catalogue(), SHOP)), *more)


def declare(**settings):
    return {"op": "edit", "settings": settings}
