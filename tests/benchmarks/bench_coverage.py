"""How long scoring takes, on OpenAI's Model Spec (CC0) with each section made a scenario."""

import json
import re
import time
from dataclasses import replace

from charter_client.catalogue import Catalogue, Rule, Scenario
from charter_client.embeddings import load_embedder
from rules.coverage.comparison import compare
from rules.coverage.scoring import Sample, score
from tests.shared_data import DATA

SPEC = DATA / "coverage-model-spec.json"


def sectioned(text):
    rules, scenarios = [], []
    for number, section in enumerate(re.split(r"\n(?=#+ )", text)):
        key = f"s{number}"
        scenarios.append(Scenario(key=key, description=section.split("\n")[0].lstrip("# ")))
        for index, body in enumerate(filter(str.strip, section.split("\n\n"))):
            rules.append(Rule(key=f"{key}-{index}", body=body, layer="L2", scenario=key))
    return Catalogue(rules=tuple(rules), scenarios=tuple(scenarios))


def timed(label, work):
    start = time.process_time()
    work()
    print(f"{label}: {(time.process_time() - start) * 1000:,.0f} ms of CPU")


def main():
    if not SPEC.is_file():
        print("Skipped: ../shared/data is absent.")
        return
    data = json.loads(SPEC.read_text())
    catalogue, embedder = sectioned(data["prompt"]), load_embedder()
    samples = [
        Sample(
            id=number,
            message=request["message"],
            rules=tuple(r.key for r in catalogue.rules if request["lines"][0] in r.body),
        )
        for number, request in enumerate(data["requests"])
    ]
    scored = len(score(catalogue, samples, embedder).outcomes)
    print(f"{len(data['prompt']):,} characters, {len(catalogue.rules)} rules, {scored} samples")
    # In another order, or the remembered score would be timed.
    timed(
        "Scoring with embeddings, vectors known", lambda: score(catalogue, samples[::-1], embedder)
    )
    timed("Scoring by keyword", lambda: score(catalogue, samples, None))
    many = [replace(samples[number % len(samples)], id=number) for number in range(5_000)]
    after = replace(catalogue, rules=catalogue.rules[:-1])
    timed("Both sides both ways, 5,000 samples", lambda: compare(catalogue, after, many, embedder))


if __name__ == "__main__":
    main()
