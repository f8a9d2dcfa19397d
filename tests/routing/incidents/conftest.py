"""Each module of tests shares one prompt."""

from tests.prepared import flow, module_flow, team  # noqa: F401
