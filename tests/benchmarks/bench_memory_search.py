"""Recall of memory search on LoCoMo, through the same functions that the API calls."""

import json
import os
import sys
import tempfile
from statistics import mean

import django
from django.core.management import call_command

from charter_client.embeddings import load_embedder
from tests.shared_data import DATA


def set_up_django(folder):
    """A fresh installation, and an agent's token for it."""
    os.environ.pop("REDIS_URL", None)
    os.environ.update(
        CHARTER_DATA_DIR=folder,
        DATABASE_URL="",
        DJANGO_SETTINGS_MODULE="governance.settings",
    )
    django.setup()
    call_command("migrate", verbosity=0)
    load_embedder(download=True)
    from tests.team import Team

    return Team("bench").token("agent")


def main():
    source = DATA / "memory-locomo.json"
    if not source.exists():
        print("Skipped: ../shared/data is absent.")
        return
    with tempfile.TemporaryDirectory() as folder:
        measure(set_up_django(folder), json.loads(source.read_text()))


def measure(token, conversations):
    from governance.api.authentication import identify
    from memory.search.finding import search_files
    from memory.upkeep import index_files
    from memory.writes import write_file

    actor = identify(token)[0]
    for conversation in conversations:
        for path, body in conversation["files"].items():
            write_file(conversation["subject"], path, body, actor=actor)

    def report(label):
        shares = {1: [], 5: []}
        for conversation in conversations:
            for asked in conversation["questions"]:
                found = search_files(conversation["subject"], asked["question"], actor=actor)
                for k, share in shares.items():
                    top = {hit.path for hit in found.results[:k]}
                    share.append(mean(path in top for path in asked["evidence"]))
        figures = ", ".join(f"recall@{k} {mean(share):.3f}" for k, share in shares.items())
        print(f"{label}: {figures} on {len(shares[1])} questions")

    report("By keyword, before vectors are made")
    if load_embedder() is None:
        sys.exit("The embedding model is absent.")
    index_files(seconds=3_600)
    report("Hybrid")


if __name__ == "__main__":
    main()
