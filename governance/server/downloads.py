"""What is fetched or unpacked once for each host, so that no request has to."""

from charter_client.embeddings import download_model
from charter_client.language import identifier


def prepare_models() -> None:
    identifier()
    download_model()
