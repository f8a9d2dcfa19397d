"""Edits as people write them, `{"op": "add", "rule": {...}}`, carried out on a catalogue."""

from collections.abc import Mapping, Sequence
from typing import Any

from rest_framework.exceptions import ValidationError

from charter_client.catalogue import DEFAULT_LAYERS, SAFETY, Catalogue, Rule
from governance.api.problems import describe
from governance.errors import ConflictError, InvalidError, TooLargeError
from rules.catalogue.shapes import EditListSerializer
from rules.formats.limits import MAX_RULES
from rules.review.edits import KINDS, Edit, Entries, Setting, entries, from_entries

Instruction = Mapping[str, Any]
STEWARDSHIP = ("owner", "review_on")


def follow(catalogue: Catalogue, instructions: Sequence[Instruction]) -> Catalogue:
    _refuse_growth_past_limit(catalogue, instructions)
    values = entries(catalogue)
    last_position = max((rule.position for rule in catalogue.rules), default=0)
    for number, instruction in enumerate(_validated(instructions), start=1):
        op = instruction.pop("op")
        [(kind, fields)] = instruction.items()
        if kind == "settings":
            for key, value in fields.items():
                values[kind, key] = Setting.from_data({"key": key, "value": value})
        else:
            if (op, kind) == ("add", "rule"):
                fields.setdefault("position", float(last_position + number))
            values[kind, fields["key"]] = _entry(values, op, kind, fields)
    result = from_entries(values)
    _refuse_orphans(catalogue, result)
    return result


def stewardship_in(instructions: Sequence[Instruction]) -> dict[str, dict[str, str]]:
    rules = (instruction["rule"] for instruction in instructions if "rule" in instruction)
    given = {r["key"]: {name: str(r[name]) for name in STEWARDSHIP if name in r} for r in rules}
    return {key: fields for key, fields in given.items() if fields}


def as_instruction(edit: Edit) -> dict[str, Any]:
    if edit.kind == "settings":
        return {"op": "edit", "settings": {edit.key: edit.after.value}}
    return {"op": edit.op, edit.kind: {"key": edit.key, **edit.altered}}


def _refuse_growth_past_limit(catalogue: Catalogue, instructions: Sequence[Instruction]) -> None:
    """Before they are validated, which for so many takes seconds."""
    ops = [instruction.get("op") for instruction in instructions if "rule" in instruction]
    if len(catalogue.rules) + ops.count("add") - ops.count("retire") > MAX_RULES:
        raise TooLargeError(f"A prompt holds {MAX_RULES:,} rules at most.")


def _validated(instructions: Sequence[Instruction]) -> list[dict[str, Any]]:
    serializer = EditListSerializer(data={"edits": list(instructions)})
    if not serializer.is_valid():
        raise describe(ValidationError(serializer.errors))
    return serializer.validated_data["edits"]


def _entry(values: Entries, op: str, kind: str, fields: dict[str, Any]) -> Any:
    key = fields["key"]
    old = values.get((kind, key))
    if op == "add" and old:
        raise InvalidError(f"There is already a {kind} with the key {key}.", field="key")
    if op != "add" and not old:
        raise InvalidError(f"There is no {kind} with the key {key}.", field="key")
    if op == "retire":
        return None
    if kind == "rule":
        return _rule(old, {n: value for n, value in fields.items() if n not in STEWARDSHIP})
    return KINDS[kind].from_data((old.to_data() if old else {}) | fields)


def _rule(old: Rule | None, fields: dict[str, Any]) -> Rule:
    data = (old.to_data() if old else {}) | fields
    key = data["key"]
    for name in ("body", "priority"):
        if name not in data:
            raise InvalidError(f"Rule {key} needs a {name}.", field=name)
    if "layer" not in fields:
        data["layer"] = _following_layer(old, data)
    rule = Rule.from_data(data)
    if rule.layer == "L2" and not rule.scenario:
        raise InvalidError(f"Rule {key} needs the scenario that loads it.", field="scenario")
    if rule.layer == "L0" and rule.priority != SAFETY:
        raise InvalidError(f"Rule {key} is not {SAFETY}, so it cannot be in L0.", field="layer")
    if rule.priority == SAFETY and rule.layer not in ("L0", "L3"):
        raise InvalidError(f"Rule {key} is {SAFETY}, so it belongs in L0 or L3.", field="layer")
    return rule


def _following_layer(old: Rule | None, data: Mapping[str, Any]) -> str:
    """The layer that a priority implies, but never one where an existing rule could not load."""
    layer = DEFAULT_LAYERS[data["priority"]]
    if old is None:
        return layer
    stays = old.layer == ("L3" if data["priority"] == SAFETY else "L4")
    if stays or data["priority"] == old.priority:
        return old.layer
    loaded_by = {"L2": data["scenario"], "L3": data["triggers"] or data["examples"]}
    if loaded_by.get(layer, True):
        return layer
    return "L1" if old.resident else old.layer


def _refuse_orphans(before: Catalogue, after: Catalogue) -> None:
    retired = {s.key for s in before.scenarios} - {s.key for s in after.scenarios}
    for key in sorted(retired):
        if users := [rule.key for rule in after.rules if rule.scenario == key]:
            raise ConflictError(f"Scenario {key} is still used by {', '.join(users[:20])}.")
