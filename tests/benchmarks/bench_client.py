"""The client's speed with 1,000 rules, its sense of language, and what a provider can cache.

Set CHARTER_BENCH_MODEL_URL to an OpenAI-compatible server that reports cached tokens, such as
llama.cpp's, for the last part.
"""

import gettext
import json
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path
from statistics import median, quantiles

import django
import httpx

from charter_client import Bundle
from charter_client.bundle_format import build_bundle
from charter_client.catalogue import Catalogue, Rule, Scenario
from charter_client.embeddings import load_embedder
from charter_client.language import detect_language
from charter_client.providers.usage import normalise_usage
from tests.benchmarks.bench_routing import CLINC
from tests.client.shop import SHOP, bundle_of, detail, spec

IMPORT = """
import time
start = time.process_time()
from charter_client import Bundle, Charter
print(time.process_time() - start)
"""
LOCALES = ("en_GB", "es", "fr", "de", "ru", "uk", "zh_Hans")
QUESTIONS = [
    "Where is my parcel? I ordered it last week.",
    "I want my money back for the lamp.",
    "Does this cake contain nuts?",
    "The battery of my torch is swollen.",
    "Can you track my delivery again?",
] * 2


def thousand_rules(intents):
    """50 resident rules, 750 in 150 scenarios of ten examples each, and 200 with a trigger."""
    sentence = "Check the account first, then tell the customer what happens next and when."
    rules = [Rule(key=f"core-{n}", body=f"{n}. {sentence}") for n in range(50)]
    rules += [
        spec(f"{k}-{n}", k, f"For {k}, step {n}. {sentence}") for k in intents for n in range(5)
    ]
    rules += [detail(f"case-{n}", sentence, triggers=(rf"\berror {n}\b",)) for n in range(200)]
    scenarios = [
        Scenario(key=key, description=key.replace("_", " "), examples=tuple(examples))
        for key, examples in intents.items()
    ]
    catalogue = Catalogue(tuple(rules), tuple(scenarios))
    return build_bundle(catalogue, prompt="large", release=1, count_tokens=len)


def time_assembly():
    data = json.loads(CLINC.read_text())
    released = thousand_rules(data["train"])
    for semantic in (False, True) if load_embedder(download=True) else (False,):
        start = time.process_time()
        bundle = Bundle(released, semantic=semantic).prepare()
        prepared = time.process_time() - start
        times = []
        for message, _ in data["val"][::3]:
            start = time.process_time()
            bundle.assemble(message=message, entry_point="chat")
            times.append((time.process_time() - start) * 1e6)
        print(
            f"assembly, 1,000 rules, {'semantic' if semantic else 'keyword'}: "
            f"median {median(times):,.0f} µs, 95th {quantiles(times, n=20)[-1]:,.0f} µs; "
            f"prepared in {prepared:.1f} s"
        )


def short_texts(locale):
    """Django's translated messages of three words to 80 characters, without placeholders."""
    texts = set()
    for path in Path(django.__file__).parent.glob(f"**/locale/{locale}/LC_MESSAGES/django.mo"):
        with path.open("rb") as file:
            texts.update(gettext.GNUTranslations(file)._catalog.values())
    plain = [text for text in texts if len(text) <= 80 and not re.search("[%{<]", text)]
    return [text for text in plain if len(text if locale == "zh_Hans" else text.split()) >= 3]


def tell_languages():
    for locale in LOCALES:
        told = list(map(detect_language, short_texts(locale)))
        right, unsure = (told.count(answer) / len(told) for answer in (locale[:2], None))
        print(
            f"language, {len(told)} texts in {locale}: "
            f"{right:.0%} right, {abs(1 - right - unsure):.1%} wrong"
        )


def cached_tokens(url, *, tail_in_system):
    """Input and cached tokens over ten turns, with fixed answers so that both layouts match."""
    # A new opening for each run, so that it cannot profit from the one before.
    opening = Rule(key="run", body=f"{uuid.uuid4().int % 10**8:08} is this shop's number.")
    policy = [
        Rule(key=f"p{n}", body=f"Rule {n}: answer with care and be exact.") for n in range(60)
    ]
    catalogue = Catalogue((opening, *policy, *SHOP.rules), SHOP.scenarios)
    bundle = bundle_of(catalogue, turn_variables=("time",))
    history, total, cached = [], 0, 0
    for minute, question in enumerate(QUESTIONS):
        fields = {"message": question, "variables": {"time": f"10:{minute:02}"}}
        turn = bundle.assemble(**fields, history=history, api="openai-chat")
        messages = turn.request["messages"]
        history = [*history, {"role": "user", "content": question}]
        if tail_in_system:
            system = "\n\n".join(block.text for block in turn.blocks)
            messages = [{"role": "system", "content": system}, *history]
        body = {"messages": messages, "max_tokens": 1}
        reply = httpx.post(f"{url}/chat/completions", json=body, timeout=600).raise_for_status()
        usage = normalise_usage("openai-chat", reply.json()["usage"])
        total, cached = total + usage.input, cached + usage.cache_read
        answer = "I have checked your account and here is what I found. " * 8
        history.append({"role": "assistant", "content": answer})
    return total, cached


def main():
    runs = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5)]
    print(f"import: {median(runs) * 1e3:.0f} ms")
    tell_languages()
    if CLINC.is_file():
        time_assembly()
    else:
        print("assembly: skipped, ../shared/data is absent")
    if not (url := os.environ.get("CHARTER_BENCH_MODEL_URL")):
        print("cached tokens: skipped, CHARTER_BENCH_MODEL_URL is not set")
        return
    for name, in_system in (("after the history", False), ("in the system prompt", True)):
        total, cached = cached_tokens(url, tail_in_system=in_system)
        print(f"turn blocks {name}: {cached:,} of {total:,} tokens cached ({cached / total:.0%})")


if __name__ == "__main__":
    main()
