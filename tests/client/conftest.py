import os

import pytest

from charter_client.embeddings import DEFAULT_MODEL, load_embedder
from tests.client.loopback import Loopback


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    """Keep each test's vectors and bundles apart, with the model where it already is."""
    import huggingface_hub.constants  # noqa: F401  It reads XDG_CACHE_HOME once, on import.

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    return tmp_path / "cache"


@pytest.fixture
def embedder(private_cache, monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", DEFAULT_MODEL)
    embedder = load_embedder(download=True)
    if embedder is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The embedding model is absent.")
    return embedder


@pytest.fixture
def loopback():
    with Loopback() as server:
        yield server
