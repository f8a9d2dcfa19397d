"""The bundle as it is stored and sent, and its fingerprint."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from charter_client.catalogue import Catalogue, Rule
from charter_client.render import resident_text
from charter_client.tools import has_facts

if TYPE_CHECKING:
    from charter_client.embeddings import Embedder

FORMAT = 1
ASSEMBLY_SETTINGS = (
    "turn_budget",
    "print_tags",
    "variables",
    "turn_variables",
    "pools",
    "max_iterations",
)
RULE_DEFAULTS = {
    name: default
    for name, default in vars(Rule(key="", body="")).items()
    if name not in ("position", "source", "expires_on")
}
"""A bundle leaves out a field that has its default, and those that assembly does not read."""


class BundleError(ValueError):
    """The data is not a bundle that this client can trust."""


def canonical(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()


def fingerprint(bundle: Mapping[str, Any]) -> str:
    content = {k: v for k, v in bundle.items() if k not in ("release", "fingerprint")}
    return hashlib.sha256(canonical(content)).hexdigest()


def build_bundle(
    catalogue: Catalogue,
    *,
    prompt: str,
    release: int,
    count_tokens: Callable[[str], int],
    embedder: "Embedder | None" = None,
) -> dict[str, Any]:
    """All that assembly needs. It names `embedder`'s model, or else the configured one.

    Thresholds are not stored: each reader calibrates them from the examples. A quantized model's
    output differs between processors, and a server may have no model yet, so stored thresholds
    would give the same content different fingerprints.
    """
    from charter_client.embeddings import DEFAULT_MODEL, configured_model

    text = resident_text(catalogue)
    settings = catalogue.settings.to_data()
    bundle = {
        "format": FORMAT,
        "prompt": prompt,
        "release": release,
        "resident": {"text": text, "chars": len(text), "tokens": count_tokens(text)},
        "rules": [_rule_data(rule) for rule in catalogue.rules if rule.layer != "L4"],
        "scenarios": [scenario.to_data() for scenario in catalogue.scenarios],
        "tools": [tool.to_data() for tool in catalogue.tools],
        "settings": {name: settings[name] for name in ASSEMBLY_SETTINGS},
        "has_facts": has_facts(catalogue),
        "embedding_model": embedder.model if embedder else configured_model() or DEFAULT_MODEL,
    }
    return {**bundle, "fingerprint": fingerprint(bundle)}


def _rule_data(rule: Rule) -> dict[str, Any]:
    values = vars(rule)
    data = {name: values[name] for name in ("key", "body", "priority", "layer")}
    for name, default in RULE_DEFAULTS.items():
        if (value := values[name]) != default:
            data[name] = list(value) if isinstance(value, tuple) else value
    return data


def read_bundle(raw: bytes) -> dict[str, Any]:
    """Parse a bundle, refusing an unknown format or content that does not match its fingerprint."""
    try:
        bundle = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise BundleError(f"The bundle is not JSON: {error}") from error
    if not isinstance(bundle, dict) or bundle.get("format") != FORMAT:
        raise BundleError(f"This client reads bundles of format {FORMAT} only.")
    if bundle.get("fingerprint") != fingerprint(bundle):
        raise BundleError("The bundle does not match its fingerprint: it was altered or cut.")
    return bundle
