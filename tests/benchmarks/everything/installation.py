"""An installation of a given size, written straight to the database and without checks."""

import random
from dataclasses import dataclass, replace
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from charter_client.catalogue import Catalogue
from governance.api.authentication import identify
from governance.models import AuditEvent
from memory.models import File
from memory.writes import write_file
from routing.traces.intake import send_traces
from routing.traces.reports import MAX_BATCH
from rules.cases.models import Case
from rules.catalogue.prompts import create_prompt
from rules.models import Change, Move, Release, ReleaseContent, Rule
from rules.releases.publishing import move
from rules.review.changes import new_change
from rules.review.edits import diff
from rules.review.merging import enter_catalogue, mark_merged
from tests.benchmarks.bench_memory import copy_subjects
from tests.benchmarks.everything import prose
from tests.benchmarks.harness import eventually
from tests.team import Team

SLUG = "support"
SUBJECT = "ana"
FILES_A_SUBJECT = 20
SUBJECTS_AT_ONCE = 1_000
SMALL_PROMPT = 7


@dataclass(frozen=True)
class Size:
    tenants: int = 10
    members: int = 10
    prompts: int = 5
    rules: int = 1_000
    releases: int = 100
    cases: int = 50
    traces: int = 5_000
    audit_events: int = 10_000
    memory_files: int = 10_000
    files_of_one_subject: int = 50

    def times(self, factor):
        return Size(*(count * factor for count in vars(self).values()))


def build(size):
    """The team that is measured. Its admin is its only reviewer, and so may take every step."""
    chance, team = random.Random(2), Team("bench")
    admin, agent = team.actor("admin"), identify(team.token("agent"))[0]
    _memory(size, agent, chance)
    with transaction.atomic():
        for number in range(1, size.tenants):
            _small_prompt(Team(f"tenant{number}").actor("admin"), SLUG)
        for number in range(size.members):
            team.member("author", f"author{number}")
        for number in range(1, size.prompts):
            _small_prompt(admin, f"small{number}")
    prompt = _large_prompt(size, admin, chance)
    _use(size, prompt, admin, agent, chance)
    eventually(lambda: not File.objects.filter(unindexed=True).exists())
    subjects = (size.memory_files - size.files_of_one_subject) // FILES_A_SUBJECT
    for start in range(1, subjects, SUBJECTS_AT_ONCE):
        copy_subjects(range(start, min(start + SUBJECTS_AT_ONCE, subjects)))
    return team


def _release(actor, prompt, catalogue):
    change = new_change(actor, prompt, "An earlier change", diff(prompt.catalogue, catalogue))
    change.finding_data = []
    mark_merged(actor, change, enter_catalogue(actor, change, catalogue))
    move(actor, "production", change.release, "")


def _small_prompt(actor, slug):
    prompt = create_prompt(actor=actor, slug=slug)
    _release(actor, prompt, Catalogue(prose.catalogue(SMALL_PROMPT).rules))
    return prompt


@transaction.atomic
def _large_prompt(size, actor, chance):
    """Only its last three releases are of full size: a thousand such would fill gigabytes."""

    def reword():
        *others, last = prompt.catalogue.rules
        reworded = replace(last, body=prose.instruction(chance))
        _release(actor, prompt, replace(prompt.catalogue, rules=(*others, reworded)))

    prompt = _small_prompt(actor, SLUG)
    _repeat(prompt.head, range(2, size.releases - 2))
    _release(actor, prompt, prose.catalogue(size.rules))
    reword()
    reword()
    last_month = timezone.localdate() - timedelta(days=30)
    Rule.objects.filter(prompt=prompt, key__endswith="5").update(review_on=last_month)
    return prompt


def _repeat(first, numbers):
    """Release the same catalogue again under each number, each with its change and its moves."""
    prompt, author = first.prompt, first.created_by
    changes = Change.objects.bulk_create(
        Change(prompt=prompt, title="An earlier change", author=author, finding_data=[])
        for _ in numbers
    )
    same = {"fingerprint": first.fingerprint, "resident_chars": first.resident_chars}
    releases = Release.objects.bulk_create(
        Release(prompt=prompt, number=number, change=change, created_by=author, **same)
        for number, change in zip(numbers, changes, strict=True)
    )
    content = {"bundle": first.content.bundle, "catalogue": first.content.catalogue}
    ReleaseContent.objects.bulk_create(ReleaseContent(release=r, **content) for r in releases)
    Move.objects.bulk_create(
        Move(environment=environment, release=release, by=author)
        for environment in prompt.environments.all()
        for release in releases
    )
    made = Release.objects.filter(change=OuterRef("pk")).values("pk")
    prompt.changes.filter(state="open").update(
        state="merged", release=Subquery(made), ended_at=timezone.now()
    )


def _use(size, prompt, admin, agent, chance):
    on_demand = [rule.key for rule in prompt.catalogue.rules if not rule.resident]
    Case.objects.bulk_create(
        Case(
            prompt=prompt,
            message=prose.words(chance, 12),
            rules=[chance.choice(on_demand)],
            assertion_data=[{"kind": "contains", "value": "OK", "negated": False}],
            created_by_id=admin.member_id,
        )
        for _ in range(size.cases)
    )
    now, month = timezone.now(), timedelta(days=29)
    traces = [
        trace(f"t{n}", size.releases, chance.sample(on_demand, 5))
        | {"at": now - month * n / size.traces}
        for n in range(size.traces)
    ]
    for start in range(0, size.traces, MAX_BATCH):
        send_traces(traces[start : start + MAX_BATCH], actor=agent)
    _copy_audit_events(size.audit_events)


def trace(uid, release, rules):
    usage = {"prompt_tokens": 4_000, "prompt_tokens_details": {"cached_tokens": 3_000}}
    told = {"api": "openai-chat", "usage": usage, "rules": rules}
    return {"id": uid, "prompt": SLUG, "release": release, **told}


def _copy_audit_events(wanted):
    columns = ", ".join(f'"{f.column}"' for f in AuditEvent._meta.fields if not f.primary_key)
    table = AuditEvent._meta.db_table
    while (missing := wanted - AuditEvent.objects.count()) > 0:
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {table} LIMIT {missing}"
            )


def facts(chance):
    return "\n".join(f"Knows that {prose.words(chance, 8)}." for _ in range(4))


@transaction.atomic
def _memory(size, agent, chance):
    for subject, count in (("s0", FILES_A_SUBJECT), (SUBJECT, size.files_of_one_subject)):
        for path in ["profile.md", *(f"topics/t{n}.md" for n in range(1, count))]:
            write_file(subject, path, facts(chance), actor=agent)
