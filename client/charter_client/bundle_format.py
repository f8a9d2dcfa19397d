"""The bundle as it is stored and sent, and its fingerprint."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from charter_client.catalogue import Catalogue
from charter_client.render import resident_text

FORMAT = 1


class BundleError(ValueError):
    """The data is not a bundle that this client can trust."""


def canonical(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()


def fingerprint(bundle: Mapping[str, Any]) -> str:
    content = {k: v for k, v in bundle.items() if k not in ("release", "fingerprint")}
    return hashlib.sha256(canonical(content)).hexdigest()


def build_bundle(
    catalogue: Catalogue, *, prompt: str, release: int, count_tokens: Callable[[str], int]
) -> dict[str, Any]:
    text = resident_text(catalogue)
    data = catalogue.to_data()
    rules = [rule for rule in data["rules"] if rule["layer"] != "L4"]
    for rule in rules:
        del rule["position"]
    bundle = {
        **data,
        "format": FORMAT,
        "prompt": prompt,
        "release": release,
        "resident": {"text": text, "chars": len(text), "tokens": count_tokens(text)},
        "rules": rules,
    }
    return {**bundle, "fingerprint": fingerprint(bundle)}


def read_bundle(raw: bytes) -> dict[str, Any]:
    """Parse a bundle, refusing an unknown format or content that does not match its fingerprint."""
    try:
        bundle = json.loads(raw)
    except ValueError as error:
        raise BundleError(f"The bundle is not JSON: {error}") from error
    if not isinstance(bundle, dict) or bundle.get("format") != FORMAT:
        raise BundleError(f"This client reads bundles of format {FORMAT} only.")
    if bundle.get("fingerprint") != fingerprint(bundle):
        raise BundleError("The bundle does not match its fingerprint: it was altered or cut.")
    return bundle
