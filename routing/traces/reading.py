"""From reports to unsaved traces, within what the sender's token reaches."""

from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from charter_client.providers.usage import FIELDS, normalise_usage
from charter_client.render import core_rules
from charter_client.request import RequestError
from governance.errors import InvalidError, NotFoundError
from governance.roles import Actor
from routing.traces.models import TRACES_KEPT_FOR, Trace, conversation_digest, within_reach
from routing.traces.reports import TraceReport
from rules.models import Prompt, Release, Rule


class Reader:
    """Turns one batch's reports into unsaved traces, looking each release up once."""

    def __init__(self, actor: Actor, simulated: bool) -> None:
        self._actor = actor
        self._simulated = simulated
        self._now = timezone.now()
        self._releases: dict[str, dict[int, Release]] = {}
        self._on_demand: dict[int, set[str]] = {}
        self._digest = cache(conversation_digest)

    def read(self, data: Any) -> Trace:
        try:
            report = TraceReport.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            # After the field, pydantic names the branch of its union.
            name = ".".join(map(str, first["loc"][:1] + first["loc"][2:])) or "A trace"
            wrong = "Input should be an object" if first["type"] == "model_type" else first["msg"]
            raise InvalidError(f"{name}: {wrong}.") from None
        release = self._release(report.prompt, report.release)
        trace = Trace(
            prompt_id=release.prompt_id,
            release_id=release.pk,
            uid=report.id,
            at=self._time(report.at),
            block_lines="\n".join(f"{b.name} {b.length} {b.hash}" for b in report.blocks or ()),
            api=report.api if report.api in FIELDS else "",
            simulated=self._simulated,
        )
        if report.conversation:
            trace.conversation = self._digest(release.prompt_id, report.conversation)
        if report.rules is not None:
            known = self._keys(release)
            trace.rules = [key for key in dict.fromkeys(report.rules) if key in known]
        if report.usage:
            try:
                usage = normalise_usage(trace.api, report.usage)
            except RequestError as error:
                raise InvalidError(str(error)) from None
            trace.input, trace.cache_read = usage.input, usage.cache_read
            trace.output = usage.output
        return trace

    def _time(self, at: datetime | None) -> datetime:
        if at is None:
            return self._now
        at = at if at.tzinfo else at.replace(tzinfo=UTC)
        # Its first copy may have been pruned, and it would then count twice.
        if at < self._now - TRACES_KEPT_FOR:
            raise InvalidError(f"at: A trace may be {TRACES_KEPT_FOR.days} days old at most.")
        return min(at, self._now)

    @cached_property
    def _prompts(self) -> dict[str, int]:
        return dict(Prompt.objects.visible_to(self._actor).values_list("slug", "pk"))

    def _release(self, slug: str, number: int) -> Release:
        if slug not in self._prompts:
            raise NotFoundError("There is no such prompt.")
        if slug not in self._releases:
            releases = Release.objects.filter(
                within_reach(self._actor, "pk"), prompt=self._prompts[slug]
            )
            releases = releases.only("prompt_id", "number", "created_at", "purged_at")
            self._releases[slug] = {release.number: release for release in releases}
        if number not in self._releases[slug]:
            raise NotFoundError("There is no such release.")
        return self._releases[slug][number]

    def _keys(self, release: Release) -> set[str]:
        """Only real keys are kept, so the list cannot carry text.

        A pinned conversation also gets the safety rules of later releases.
        """
        if release.pk not in self._on_demand:
            keys = Rule.objects.filter(prompt=release.prompt_id).order_by().values_list("key")
            core = {rule.key for rule in core_rules(release.catalogue)}
            self._on_demand[release.pk] = {key for (key,) in keys} - core
        return self._on_demand[release.pk]
