"""Rules to begin a prompt with. None applies until a change adds it."""

import tomllib
from pathlib import Path

from charter_client.catalogue import DEFAULT_LAYERS, Rule


def starter_packs() -> dict[str, list[Rule]]:
    """`principles`, `charts` and `ready-replies`, each a list of rules in order."""
    packs = tomllib.loads(Path(__file__).with_name("starter.toml").read_text(encoding="utf-8"))
    return {
        name: [
            Rule.from_data({"layer": DEFAULT_LAYERS[rule["priority"]], **rule}) for rule in rules
        ]
        for name, rules in packs.items()
    }
