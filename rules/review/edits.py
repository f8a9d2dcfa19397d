"""The difference between two catalogues, and how to apply or merge it. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import inf
from operator import attrgetter
from typing import Any, Self

from merge3 import Merge3

from charter_client.catalogue import Catalogue, Record, Rule, Scenario, Settings, Tool


@dataclass(frozen=True)
class Setting(Record):
    """Each setting is an entry of its own, so that changes to different ones never collide."""

    key: str
    value: Any


KINDS: dict[str, type[Record]] = {
    "rule": Rule,
    "scenario": Scenario,
    "tool": Tool,
    "settings": Setting,
}
Entries = dict[tuple[str, str], Any]
"""A catalogue's values by kind and key."""


@dataclass(frozen=True)
class Edit:
    kind: str
    key: str
    before: Any
    after: Any

    @property
    def op(self) -> str:
        return "add" if self.before is None else "retire" if self.after is None else "edit"

    @property
    def altered(self) -> dict[str, Any]:
        """The fields that it sets to something other than they were, or than their default."""
        if self.after is None:
            return {}
        was = vars(self.before or _BLANKS[self.kind])
        return {n: v for n, v in vars(self.after).items() if v != was[n] and n != "key"}

    def to_data(self) -> dict[str, Any]:
        """For a rule, `before` leaves out defaults, and `after` what stays as it was."""
        if self.kind == "rule":
            before = self.before and brief(self.before)
            after = self.after and brief(self.after, self.before)
        else:
            before, after = (value and value.to_data() for value in (self.before, self.after))
        return {"kind": self.kind, "key": self.key, "before": before, "after": after}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        load, before, after = KINDS[data["kind"]].from_data, data["before"], data["after"]
        if after is not None:
            after = load(before | after if before else after)
        return cls(data["kind"], data["key"], before and load(before), after)


_BLANKS = {
    "rule": Rule(key="", body="", priority="", layer=""),
    "scenario": Scenario(key=""),
    "tool": Tool(key=""),
}
_RULE_DEFAULTS = {
    n: v for n, v in Rule(key="", body="").to_data().items() if n not in ("key", "body")
}


def brief(rule: Rule, base: Rule | None = None) -> dict[str, Any]:
    """A rule's data less what `base`, or else a default, supplies. It is half as long to parse."""
    known = (base.to_data() if base else _RULE_DEFAULTS).items()
    return dict(item for item in rule.to_data().items() if item not in known)


def entries(catalogue: Catalogue) -> Entries:
    return {
        **{("settings", k): Setting(k, v) for k, v in vars(catalogue.settings).items()},
        **{("scenario", scenario.key): scenario for scenario in catalogue.scenarios},
        **{("tool", tool.key): tool for tool in catalogue.tools},
        **{("rule", rule.key): rule for rule in catalogue.rules},
    }


def from_entries(values: Entries) -> Catalogue:
    of_kind: dict[str, list[Any]] = {kind: [] for kind in KINDS}
    for (kind, _), value in values.items():
        if value is not None:
            of_kind[kind].append(value)
    return Catalogue(
        rules=tuple(sorted(of_kind["rule"], key=attrgetter("position", "key"))),
        scenarios=tuple(sorted(of_kind["scenario"], key=attrgetter("key"))),
        tools=tuple(sorted(of_kind["tool"], key=attrgetter("key"))),
        settings=Settings(**{setting.key: setting.value for setting in of_kind["settings"]}),
    )


def diff(before: Catalogue, after: Catalogue) -> list[Edit]:
    """Settings, scenarios and tools first, then rules in the order of the text."""
    old = entries(before)
    edits = [
        Edit(*name, was, value)
        for name, value in entries(after).items()
        if (was := old.pop(name, None)) is not value and was != value
    ]
    edits += [Edit(*name, retired, None) for name, retired in old.items()]
    return sorted(edits, key=lambda edit: getattr(edit.after or edit.before, "position", -inf))


def apply(catalogue: Catalogue, edits: Iterable[Edit]) -> Catalogue:
    return from_entries(entries(catalogue) | {(e.kind, e.key): e.after for e in edits})


def stale(catalogue: Catalogue, edits: Iterable[Edit]) -> list[Edit]:
    """The edits whose starting point is no longer what the catalogue holds."""
    now = entries(catalogue)
    return [edit for edit in edits if now.get((edit.kind, edit.key)) != edit.before]


def rebase(catalogue: Catalogue, edits: Iterable[Edit]) -> tuple[list[Edit], list[str]]:
    """Merge edits three ways onto a catalogue that has moved on.

    Where both sides altered the same thing the edit wins, and its key is returned for reviewers.
    """
    now = entries(catalogue)
    rebased, overridden = [], []
    for edit in edits:
        theirs = now.get((edit.kind, edit.key))
        merged, clean = _merge_entry(edit.before, edit.after, theirs)
        if merged != theirs:
            rebased.append(Edit(edit.kind, edit.key, theirs, merged))
        if not clean:
            overridden.append(edit.key)
    return rebased, overridden


def _merge_entry(base: Any, ours: Any, theirs: Any) -> tuple[Any, bool]:
    if theirs in (base, ours):
        return ours, True
    if None in (base, ours, theirs):
        return ours, False
    fields = {
        name: _merge_field(getattr(base, name), value, getattr(theirs, name))
        for name, value in vars(ours).items()
    }
    merged = replace(ours, **{name: value for name, (value, _) in fields.items()})
    return merged, all(clean for _, clean in fields.values())


def _merge_field(base: Any, ours: Any, theirs: Any) -> tuple[Any, bool]:
    if ours == base:
        return theirs, True
    if theirs in (base, ours):
        return ours, True
    if all(isinstance(text, str) for text in (base, ours, theirs)):
        groups = list(Merge3(*(text.split("\n") for text in (base, ours, theirs))).merge_groups())
        if all(group[0] != "conflict" for group in groups):
            return "\n".join(line for group in groups for line in group[1]), True
    return ours, False
