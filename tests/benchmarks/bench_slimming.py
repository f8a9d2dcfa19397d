"""Coverage, time and memory of slimming, on the OpenAI Model Spec (CC0)."""

import json
import os
import random
import resource
import tempfile
import time
from dataclasses import replace
from statistics import fmean, median

import django

from charter_client import Bundle
from charter_client.bundle_format import build_bundle
from charter_client.embeddings import load_embedder
from charter_client.render import resident_text
from rules.formats.reading import read_prompt
from rules.slimming.outline import outline
from rules.slimming.proposal import slim
from rules.slimming.scenarios import LONGEST_REQUEST, request_in
from tests.shared_data import DATA

SPEC = DATA / "coverage-model-spec.json"
WHOLE = DATA / "prompts/openai-model-spec.md"
TARGET = 5_000


def coverage(catalogue, requests, *, semantic):
    """The share of each request's lines found whole in its turn, and the characters of a turn."""
    released = build_bundle(catalogue, prompt="spec", release=1, count_tokens=len)
    bundle = Bundle(released, semantic=semantic)
    shares, sizes = [], []
    for request in requests:
        text = "\n".join(block.text for block in bundle.assemble(message=request["message"]).blocks)
        lines = request["lines"]
        shares.append(sum(len(line) for line in lines if line in text) / sum(map(len, lines)))
        sizes.append(len(text))
    return fmean(shares), fmean(sizes)


def other_half(requests):
    """The same test turned round: the examples that `requests` left in are taken out instead."""
    given = {request["message"].strip()[:LONGEST_REQUEST] for request in requests}
    return without_examples(lambda message: message not in given)


def random_half(seed):
    """Harder than taking every second example, since a section may be left with none."""
    chance = random.Random(seed)
    return without_examples(lambda message: chance.random() < 0.5)


def without_examples(is_chosen):
    """The whole document less the chosen examples, and their messages as requests."""
    whole = read_prompt(WHOLE.read_bytes()).catalogue
    others, taken = [], set()
    for topic in outline(whole.rules):
        lines = [line for u in topic.prose for line in u.text.splitlines() if len(line) >= 40]
        for unit in topic.units:
            if lines and (message := request_in(unit)) and is_chosen(message):
                others.append({"message": message, "lines": lines})
                taken.update(rule.key for rule in unit.rules)
    return replace(whole, rules=tuple(r for r in whole.rules if r.key not in taken)), others


def measure_coverage():
    data = json.loads(SPEC.read_text())
    halves = [
        (read_prompt(data["prompt"].encode()).catalogue, data["requests"]),
        other_half(data["requests"]),
        *map(random_half, range(1, 4)),
    ]
    for before, requests in halves:
        after = slim(before, TARGET).catalogue
        sizes = [len(resident_text(catalogue)) for catalogue in (before, after)]
        print(f"{len(requests)} requests; resident: {sizes[0]:,} -> {sizes[1]:,}")
        for semantic in (True, False) if load_embedder(download=True) else (False,):
            share, size = coverage(after, requests, semantic=semantic)
            method = "semantic" if semantic else "keyword"
            print(f"  coverage, {method}: {share:.3f}; a turn has {size:,.0f} characters in all")


def measure_speed():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, setup_test_environment, teardown_databases

    setup_test_environment()
    databases = setup_databases(verbosity=0, interactive=False)
    try:
        time_requests()
    finally:
        teardown_databases(databases, verbosity=0)


def time_requests():
    from django.db import transaction
    from django.test import Client

    from tests.team import Team
    from tests.workflow import Workflow, ok

    flow = Workflow(Team("bench"))
    flow.ship_text(WHOLE.read_text())
    start = time.process_time()
    change = flow.read(ok(flow.author.post(f"{flow.path}/slim", {"target": TARGET}), 201))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    sizes = "{before:,} -> {after:,}".format(**change["resident"])
    print(f"slimming {sizes}, with its checks: {seconds:.1f} s, at most {peak:.0f} MB")

    pages = Client()
    pages.force_login(flow.team.member("author").user)
    moved = [edit["rule"]["key"] for edit in change["edits"] if "rule" in edit]
    times = []
    # Inside a transaction, the checks that a worker would run after each move are not started.
    with transaction.atomic():
        for key in moved[::40]:
            start = time.process_time()
            url = f"/workbench/{change['id']}/move/"
            assert pages.post(url, {"move": f"L1:{key}"}, HTTP_HX_REQUEST="true").status_code == 200
            times.append((time.process_time() - start) * 1e3)
        transaction.set_rollback(True)
    print(f"a move on the workbench: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def main():
    if not SPEC.is_file():
        print("Skipped: ../shared/data is absent.")
        return
    load_embedder(download=True)
    with tempfile.TemporaryDirectory() as cache:
        # An empty vector cache, so that the time includes embedding every sentence.
        os.environ["XDG_CACHE_HOME"] = cache
        measure_speed()
        measure_coverage()


if __name__ == "__main__":
    main()
