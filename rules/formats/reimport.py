"""Importing a later version of a prompt over the catalogue that it already has."""

from collections.abc import Iterable
from dataclasses import replace

from charter_client.catalogue import Catalogue, Rule
from rules.formats.matching import find_survivors
from rules.formats.naming import Keys, stem_of
from rules.formats.positions import settle
from rules.formats.splitting import UNTAGGED


def reimport(current: Catalogue, imported: Catalogue, *, retired: Iterable[str] = ()) -> Catalogue:
    """The file decides text and order; what the team decided about a surviving rule stays.

    A new rule takes no key that is in `current` or `retired`, so it inherits no history.
    """
    survivors = find_survivors(current.rules, imported.rules)
    fresh = Keys([*current.rules_by_key, *retired])
    olds = [survivors.get(rule.key) for rule in imported.rules]
    positions = settle([old.position if old else None for old in olds])
    rules: list[Rule] = []
    for new, old, position in zip(imported.rules, olds, positions, strict=True):
        rule = _updated(old, new) if old else replace(new, key=fresh.claim(stem_of(new.key)))
        continues = rules[-1].key if new.continues else ""
        rules.append(replace(rule, position=position, continues=continues))
    in_file = {rule.key for rule in rules}
    rules += [r for r in current.rules if r.key not in in_file and (r.layer == "L4" or r.replies)]
    return replace(
        current,
        rules=tuple(sorted(rules, key=lambda rule: rule.position)),
        settings=replace(
            current.settings, opening=imported.settings.opening, ending=imported.settings.ending
        ),
    )


def _updated(old: Rule, new: Rule) -> Rule:
    rule = replace(old, body=new.body, gap=new.gap, tag_gap=new.tag_gap)
    is_tagged = new.tag_gap is not None or new.priority != UNTAGGED
    if is_tagged and new.priority != old.priority:
        return replace(rule, priority=new.priority, layer=new.layer if old.resident else old.layer)
    return rule
