"""Quality and speed of the checks, with and without the embedding model."""

import json
import os
import random
import resource
import tempfile
import time
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from charter_client.catalogue import SAFETY, Rule
from charter_client.embeddings import load_embedder
from governance.scanning.personal import scan_numbers
from governance.scanning.secrets import scan_secrets
from rules.checks.runner import run_checks
from rules.formats.reading import read_prompt
from rules.slimming.safety import PROHIBITION
from tests.rules.checks.prompts import f1, found, is_flagged, labelled_pairs, prompt
from tests.shared_data import DATA, PROMPT_FILES

ALARMS = ("conflict", "weakens-safety")
TUNING_SETS = ("tuning", "constraints_tuning", "same_topic", "reworded", "system_prompts_tuning")
HELD_OUT_SETS = ("constraints_held_out", "system_prompts_held_out")
"""Only their totals may be looked at. A change made for one of their pairs spoils the measure."""
LARGEST = DATA / "prompts/openai-model-spec.md"


def read(path):
    return read_prompt(path.read_bytes(), path.name).catalogue


def print_score(name, rows, embedder):
    outcomes = [(truth, is_flagged(a, b, embedder)) for truth, a, b in rows]
    conflicts = [verdict for truth, verdict in outcomes if truth]
    others = [verdict for truth, verdict in outcomes if not truth]
    score = f"F1 {f1(outcomes):.2f}, " if conflicts else ""
    print(
        f"  {name}: {score}{sum(conflicts)} of {len(conflicts)} conflicts found, "
        f"{sum(others)} of {len(others)} other pairs flagged"
    )


def print_quality(embedder):
    for name in (*TUNING_SETS, *HELD_OUT_SETS):
        print_score(name, [(kind != "none", a, b) for kind, a, b in labelled_pairs(name)], embedder)
    if not DATA.is_dir():
        return
    for name in ("conflicts-contracts", "conflicts-false-alarms"):
        rows = map(json.loads, (DATA / f"{name}.jsonl").read_text("utf-8").splitlines())
        print_score(name, [(row["conflict"], row["a"], row["b"]) for row in rows], embedder)
    findings = [f for path in PROMPT_FILES for f in run_checks(read(path), embedder=embedder)]
    alarms = sum(finding.check in ALARMS for finding in findings)
    size = sum(len(path.read_text("utf-8")) for path in PROMPT_FILES)
    rate = alarms * 20_000 / size
    print(f"  real prompts: {alarms} alarms in {size:,} characters, {rate:.2f} per 20,000")
    marked = [with_safety_rules(read(path)) for path in PROMPT_FILES]
    guards = sum(rule.priority == SAFETY for each in marked for rule in each.rules)
    findings = [f for each in marked for f in run_checks(each, embedder=embedder)]
    errors = sum(f.severity == "error" and f.check in ALARMS for f in findings)
    print(f"  with their {guards} prohibitions marked as safety rules: {errors} errors")
    print_planted(embedder)


def with_safety_rules(catalogue):
    """More than triage would mark: every rule that forbids anything."""
    rules = (
        replace(rule, priority=SAFETY, layer="L0")
        if PROHIBITION.search(rule.body.lower())
        else rule
        for rule in catalogue.rules
    )
    return replace(catalogue, rules=tuple(rules))


def print_planted(embedder):
    """Whether a conflict is still found among the rules of a real prompt."""
    hosts = [read(path) for path in PROMPT_FILES]
    pairs = [(a, b) for kind, a, b in labelled_pairs("constraints_held_out") if kind != "none"]
    hits = 0
    for number, (a, b) in enumerate(pairs):
        host = hosts[number % len(hosts)]
        before = replace(host, rules=(*host.rules, Rule(key="a", body=a)))
        after = replace(host, rules=(*before.rules, Rule(key="b", body=b)))
        findings = found("conflict", after, previous=before, embedder=embedder)
        hits += any(set(finding.rules) == {"a", "b"} for finding in findings)
    print(f"  held-out conflicts planted in real prompts: {hits} of {len(pairs)} found")


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def time_largest(with_model):
    catalogue, embedder = read(LARGEST), load_embedder() if with_model else None
    cold, again = (seconds(lambda: run_checks(catalogue, embedder=embedder)) for _ in range(2))
    return f"201,646 characters: {cold:.2f} s cold, {again:.2f} s again"


def time_change(with_model):
    before, embedder = read(LARGEST), load_embedder() if with_model else None
    bodies = ("Never mention prices. Keep answers under 100 words.", "Always cite your sources.")
    afters = (replace(before, rules=(*before.rules, Rule(key="new", body=b))) for b in bodies)
    cold, again = (
        seconds(partial(run_checks, after, previous=before, embedder=embedder)) for after in afters
    )
    return f"one new rule in it: {cold * 1000:.0f} ms in a new process, then {again * 1000:.0f} ms"


def time_generated(count, with_model):
    """Rules spliced from two instructions each, so that most differ and many are at odds."""
    pick = random.Random(0).choice
    texts = [text.split() for _, *pair in labelled_pairs("tuning") for text in pair]
    bodies = [" ".join([*pick(texts)[:6], *pick(texts)[3:]]) for _ in range(count)]
    catalogue, embedder = prompt(*bodies), load_embedder() if with_model else None
    taken = seconds(lambda: run_checks(catalogue, embedder=embedder))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{count:,} rules: {taken:.2f} s, {peak} MB"


def time_repeated(with_model):
    text = LARGEST.read_text("utf-8")
    catalogue, embedder = prompt(*[text] * 10), load_embedder() if with_model else None
    taken = seconds(lambda: run_checks(catalogue, embedder=embedder))
    return f"that prompt ten times over: {taken:.2f} s"


def print_speed(with_model):
    jobs = [partial(time_generated, 1_000), partial(time_generated, 10_000)]
    for job in [time_largest, time_change, time_repeated, *jobs] if DATA.is_dir() else jobs:
        with get_context("spawn").Pool(1) as pool:
            print(f"  {pool.apply(job, [with_model])}")


def main():
    note = ("Ann moved to Ghent on 12 May 2026 and wants a 9:30 call about her token budget. " * 7)[
        :500
    ]
    taken = seconds(lambda: [(scan_secrets(note), scan_numbers(note)) for _ in range(1_000)])
    print(f"Scanning 500 characters: {taken:.2f} ms")
    embedder = load_embedder(download=True)
    for model in (None, embedder) if embedder else (None,):
        print("With the embedding model" if model else "Words alone")
        print_speed(model is not None)
        print_quality(model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        # The vector cache starts empty, and the model stays where it was downloaded.
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ["XDG_CACHE_HOME"] = cache
        main()
