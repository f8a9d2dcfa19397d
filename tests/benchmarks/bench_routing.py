"""Routing quality with default settings, on CLINC150 (Larson et al., 2019; CC BY 3.0)."""

import json
import random
from statistics import mean

from charter_client import Bundle
from charter_client.bundle_format import build_bundle
from charter_client.catalogue import Catalogue, Scenario
from charter_client.embeddings import load_embedder
from charter_client.language import detect_language
from tests.shared_data import DATA

CLINC = DATA / "routing-clinc.json"


def measure(data, intents, *, examples, semantic, described=True):
    """In-scope accuracy of the first scenario, and the share of out-of-scope that loads nothing."""
    scenarios = tuple(
        Scenario(
            key=intent if described else f"s{number}",
            description=intent.replace("_", " ") if described else "",
            examples=tuple(data["train"][intent][:examples]),
        )
        for number, intent in enumerate(intents)
    )
    keys = {intent: scenario.key for intent, scenario in zip(intents, scenarios, strict=True)}
    released = build_bundle(Catalogue(scenarios=scenarios), prompt="p", release=1, count_tokens=len)
    bundle = Bundle(released, semantic=semantic)
    accuracy = mean(
        bundle.match(message=message).scenarios[:1] == (keys[intent],)
        for message, intent in data["val"]
        if intent in keys
    )
    return accuracy, mean(not bundle.match(message=m).scenarios for m, _ in data["oos_val"])


def main():
    if not CLINC.is_file():
        print("Skipped: ../shared/data is absent.")
        return
    data = json.loads(CLINC.read_text())
    intents = sorted(data["train"])
    few = [random.Random(seed).sample(intents, 5) for seed in range(5)]
    for semantic in (True, False) if load_embedder(download=True) else (False,):
        runs = {
            "150 intents, 10 examples": [measure(data, intents, examples=10, semantic=semantic)],
            "the same, undescribed": [
                measure(data, intents, examples=10, semantic=semantic, described=False)
            ],
            "5 intents, 3 examples": [measure(data, s, examples=3, semantic=semantic) for s in few],
            "5 intents, no examples": [
                measure(data, s, examples=0, semantic=semantic) for s in few
            ],
        }
        for name, results in runs.items():
            accuracy, recall = map(mean, zip(*results, strict=True))
            method = "semantic" if semantic else "keyword"
            print(f"{method:9}{name:26} in scope {accuracy:.3f}   out of scope {recall:.3f}")
    languages = [detect_language(message) for message, _ in data["val"]]
    right, unsure = (languages.count(code) / len(languages) for code in ("en", None))
    print(f"language of English requests: right {right:.3f}, unsure {unsure:.3f}")


if __name__ == "__main__":
    main()
