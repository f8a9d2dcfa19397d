"""Adding, altering and deleting cases. None of it is in a bundle, so it needs no review."""

import json
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from governance.audit.log import record
from governance.errors import CharterError, ForbiddenError, InvalidError, TooLargeError
from governance.roles import Actor, Permission
from rules.cases.models import Case
from rules.cases.shapes import MAX_CASES, CaseFieldsSerializer, cleaned
from rules.catalogue.prompts import lock
from rules.models import Change, Prompt

cases_changed = Signal()
"""With `prompt`, inside the transaction of the write."""


class Added(NamedTuple):
    added: int
    skipped: int
    """Cases that the prompt already had."""


@transaction.atomic
def add_case(*, actor: Actor, prompt: Prompt, **fields: Any) -> Case:
    """`fields` are those of `CaseFieldsSerializer`; an assertion may be an `Assertion`."""
    actor.require(Permission.AUTHOR)
    prompt = lock(prompt.pk)
    values = cleaned(CaseFieldsSerializer(), fields)
    _require_known(values.get("rules", ()), _rule_keys(prompt))
    _require_room(prompt, 1)
    case = prompt.cases.create(created_by_id=actor.member_id, **values)
    record(actor, "case.added", case)
    cases_changed.send(Case, prompt=prompt)
    return case


def add_cases(*, actor: Actor, prompt: Prompt, rows: Mapping[str, Mapping[str, Any]]) -> Added:
    """Add all or none. Each row is under the name of its place in a file, such as `Line 3`."""
    actor.require(Permission.AUTHOR)
    shape, known = CaseFieldsSerializer(), _rule_keys(prompt)
    cases: dict[str, Case] = {}
    for place, fields in rows.items():
        try:
            case = Case(prompt=prompt, created_by_id=actor.member_id, **cleaned(shape, fields))
            _require_known(case.rules, known)
        except CharterError as error:
            raise InvalidError(f"{place}: {error.message}", field="file") from error
        cases.setdefault(_content(case), case)
    with transaction.atomic():
        prompt = lock(prompt.pk)
        held = {_content(case) for case in prompt.cases.all()}
        new = [case for content, case in cases.items() if content not in held]
        _require_room(prompt, len(new))
        Case.objects.bulk_create(new, batch_size=500)
        record(actor, "cases.uploaded", prompt, added=len(new))
        cases_changed.send(Case, prompt=prompt)
    return Added(len(new), len(rows) - len(new))


@transaction.atomic
def update_case(*, actor: Actor, case: Case, **fields: Any) -> Case:
    actor.require(Permission.AUTHOR)
    prompt = lock(case.prompt_id)
    case = Case.objects.find(actor, pk=case.pk)
    values = cleaned(CaseFieldsSerializer(partial=True), fields)
    _require_known(values.get("rules", ()), _rule_keys(prompt) | set(case.rules))
    request, assertions = case.request, case.assertion_data
    for name, value in values.items():
        setattr(case, name, value)
    if assertions and (case.request, case.assertion_data) != (request, assertions):
        _require_may_alter_tests(actor, prompt)
    case.updated_at = timezone.now()
    case.save()
    record(actor, "case.updated", case, fields=sorted(fields))
    cases_changed.send(Case, prompt=prompt)
    return case


@transaction.atomic
def delete_cases(*, actor: Actor, prompt: Prompt, ids: Iterable[int]) -> int:
    actor.require(Permission.AUTHOR)
    prompt = lock(prompt.pk)
    found = sorted(set(ids) & set(prompt.cases.values_list("pk", flat=True)))
    if prompt.cases.filter(pk__in=found).exclude(assertion_data=[]).exists():
        _require_may_alter_tests(actor, prompt)
    prompt.cases.filter(pk__in=found).delete()
    record(actor, "cases.deleted", prompt, cases=found)
    cases_changed.send(Case, prompt=prompt)
    return len(found)


def _content(case: Case) -> str:
    """What makes two cases the same. The order of a table's columns does not."""
    assertions = sorted(map(repr, case.assertions))
    said = [case.request, sorted(case.rules), assertions, case.high_risk, case.regression]
    return json.dumps(said, sort_keys=True)


def _rule_keys(prompt: Prompt) -> set[str]:
    """Those of every rule that the prompt has had, or that an open change would add."""
    proposed = prompt.changes.filter(state=Change.State.OPEN).values_list("edit_data", flat=True)
    keys = {edit["key"] for edits in proposed for edit in edits if edit["kind"] == "rule"}
    return keys | set(prompt.rules.values_list("key", flat=True))


def _require_known(keys: Iterable[str], known: set[str]) -> None:
    for key in keys:
        if key not in known:
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(key, known, 1))
            raise InvalidError(f"There is no rule with the key {key}.{hint}", field="rules")


def _require_may_alter_tests(actor: Actor, prompt: Prompt) -> None:
    """Or an author could get a change past the run by removing the case that it breaks."""
    if prompt.catalogue.settings.require_regression and not actor.may(Permission.REVIEW):
        raise ForbiddenError(
            "This prompt's policy requires regression runs, so only a reviewer may delete a case "
            "with assertions, or alter its request or assertions."
        )


def _require_room(prompt: Prompt, more: int) -> None:
    if prompt.cases.count() + more > MAX_CASES:
        raise TooLargeError(f"A prompt holds {MAX_CASES:,} cases. Delete some first.")
