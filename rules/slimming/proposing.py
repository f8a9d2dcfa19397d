"""Opening a slimming change, and the job that fills it."""

from dataclasses import replace

from django.db import transaction

from charter_client.catalogue import Catalogue
from charter_client.embeddings import load_embedder
from charter_client.ranking import Ranker
from charter_client.render import resident_text
from governance import language_model
from governance.errors import CharterError, ConflictError, InvalidError
from governance.jobs.queue import enqueue
from governance.jobs.runner import MAX_ATTEMPTS, using_language_model
from governance.models import Job
from governance.roles import Actor, Permission, Role
from rules.catalogue.prompts import lock
from rules.checks import duplicate, volatile_fact
from rules.checks.scope import Scope
from rules.coverage.samples import samples_of
from rules.models import Change, Prompt
from rules.review.changes import close_change, new_change, revise
from rules.review.edits import Edit, apply, diff
from rules.slimming.drafts import DIGEST_SHARE, with_drafts
from rules.slimming.models import Slimming
from rules.slimming.proposal import Slimmed, slim
from rules.slimming.rule_file import RuleFile

DEFAULT_TARGET = 5_000
MOST_SUGGESTIONS = 100


@transaction.atomic
def start_slimming(*, actor: Actor, prompt: Prompt, target: int, drafts: bool = False) -> Change:
    """The change is `checking` until it is filled, or closed if there is nothing to propose."""
    actor.require(Permission.PROPOSE)
    prompt = lock(prompt.pk)
    if prompt.head is None:
        raise ConflictError("This prompt has no release to slim. Merge its import first.")
    if drafts and not language_model.configured():
        raise InvalidError(language_model.HOW_TO_SET, field="drafts")
    title = f"Slim to {target:,} resident characters"
    change = new_change(actor, prompt, title, [], kind=Change.Kind.SLIM)
    Slimming.objects.create(change=change, target=target, wants_drafts=drafts)
    change.job = enqueue(
        slim_job, tenant_id=prompt.tenant_id, title="Slimming", change_id=change.pk
    )
    change.save(update_fields=["job"])
    return change


def slim_job(job: Job, change_id: int) -> None:
    slimming = Slimming.objects.get(change=change_id)
    if slimming.summary or not slimming.change.is_open:
        return
    try:
        edits = _propose(job, slimming)
        _finish(slimming, edits)
    except Exception as error:
        # An open change without edits would stay `checking`, and its poller would wait for ever.
        if isinstance(error, CharterError) or job.attempts >= MAX_ATTEMPTS:
            cause = error.message if isinstance(error, CharterError) else "See the server's log."
            slimming.summary = f"Slimming failed. {cause}"
            _finish(slimming, [])
        raise
    # Scoring the samples embeds the text that moved. With none, the first turn would wait for it.
    if edits and not samples_of(prompt := slimming.change.prompt):
        Ranker(apply(prompt.catalogue, edits), load_embedder())


def _propose(job: Job, slimming: Slimming) -> list[Edit]:
    prompt = slimming.change.prompt
    before, source = prompt.catalogue, _rule_file(prompt)
    job.report(5, 100, "Sorting the rules")
    slimmed = slim(before, slimming.target, source)
    if slimming.wants_drafts and slimmed.catalogue is not before:
        slimmed = _drafted(job, slimming, before, source) or replace(
            slimmed, summary=f"{slimmed.summary} The language model gave no usable drafts."
        )
    slimming.summary, slimming.reasons = slimmed.summary, slimmed.reasons
    edits = diff(before, slimmed.catalogue)
    if edits:
        job.report(70, 100, "Looking for dated facts and duplicates")
        scope = Scope(before)
        found = [*volatile_fact.check(scope), *duplicate.check(scope)][:MOST_SUGGESTIONS]
        slimming.suggestions = [{"check": f.check, "rules": f.rules} for f in found]
    return edits


def _rule_file(prompt: Prompt) -> RuleFile:
    imports = prompt.changes.filter(kind=Change.Kind.IMPORT, state=Change.State.MERGED)
    latest = imports.order_by("-release__number").values_list("metadata", flat=True).first()
    return RuleFile.from_data(latest or {})


@using_language_model()
def _drafted(job: Job, slimming: Slimming, before: Catalogue, source: RuleFile) -> Slimmed | None:
    slimmed = slim(before, round(slimming.target * (1 - DIGEST_SHARE)), source)
    try:
        after, slimming.drafted = with_drafts(
            before,
            slimmed.catalogue,
            slimming.target,
            complete=language_model.complete,
            progress=lambda done, total: job.report(10 + 60 * done / total, 100, "Drafting"),
        )
    except language_model.LanguageModelError as error:
        raise ConflictError(f"{error.message} Try again, or slim without drafts.") from error
    summary = (
        f"{slimmed.summary} A language model's drafts then bring it to "
        f"{len(resident_text(after)):,}. The workbench marks them: read them before approving."
    )
    return replace(slimmed, catalogue=after, summary=summary) if slimming.drafted else None


@transaction.atomic
def _finish(slimming: Slimming, edits: list[Edit]) -> None:
    prompt = Prompt.objects.select_for_update(no_key=True).get(pk=slimming.change.prompt_id)
    change = prompt.changes.get(pk=slimming.change_id)
    # Somebody may have closed the change meanwhile, or given it edits of their own.
    if not change.is_open or change.edit_data:
        return
    # The permission was checked when the change was opened, perhaps through a pipeline's token.
    actor = replace(change.author.actor, role=Role.AUTHOR)
    slimming.save()
    change.comments.create(by_id=actor.member_id, text=slimming.summary)
    if edits:
        revise(actor, change, edits=edits)
    else:
        Change.objects.filter(pk=change.pk).update(finding_data=[])
        close_change(actor=actor, change=change)
