from tests.client.conftest import embedder, private_cache  # noqa: F401
