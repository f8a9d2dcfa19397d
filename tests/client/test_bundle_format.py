import json
from dataclasses import replace

import pytest

from charter_client import Bundle, BundleError
from charter_client.bundle_format import build_bundle, canonical, fingerprint, read_bundle
from tests.client.shop import SHOP, released


def test_a_bundle_holds_only_what_assembly_needs():
    data = released()
    assert data["rules"][1] == {
        "key": "tone",
        "body": "Be brief and kind.",
        "priority": "P1-CORE",
        "layer": "L1",
    }
    assert "approvals" not in data["settings"]
    assert b"4 euros" not in canonical(data)


def test_the_fingerprint_follows_content_alone():
    moved = replace(SHOP, rules=tuple(replace(rule, position=7) for rule in SHOP.rules))
    assert released(moved, release=9)["fingerprint"] == released()["fingerprint"]
    demoted = replace(SHOP, rules=(replace(SHOP.rules[0], priority="P1-CORE"), *SHOP.rules[1:]))
    assert released(demoted)["fingerprint"] != released()["fingerprint"]


def test_a_server_with_the_model_builds_the_same_bundle_as_one_without(embedder, monkeypatch):
    built = build_bundle(SHOP, prompt="shop", release=1, count_tokens=len, embedder=embedder)
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    assert built == released()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pulled_file_loads_however_the_shell_saved_it(tmp_path, encoding):
    (tmp_path / "bundle.json").write_text(json.dumps(released(), indent=2), encoding=encoding)
    assert Bundle.load(tmp_path / "bundle.json").fingerprint == released()["fingerprint"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"<html>", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (canonical(released() | {"format": 2}), "format 1"),
        (canonical(released()).replace(b"thirty", b"ninety"), "altered"),
    ],
    ids=["html", "nested", "format", "altered"],
)
def test_a_bad_bundle_is_refused_with_the_cause(raw, cause):
    with pytest.raises(BundleError, match=cause):
        read_bundle(raw)


def test_a_field_from_a_newer_server_is_refused_not_ignored():
    data = released()
    data["rules"][0]["novelty"] = True
    with pytest.raises(BundleError, match="novelty"):
        Bundle(read_bundle(canonical(data | {"fingerprint": fingerprint(data)})))
