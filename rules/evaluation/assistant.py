"""One version of a prompt, answering a request as it would in production."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from django.utils import timezone

from charter_client.bundle import Bundle
from charter_client.catalogue import Catalogue
from charter_client.embeddings import load_embedder
from charter_client.facts import facts_text
from charter_client.route import Route
from charter_client.tools import LOAD_SPEC, LOOK_UP_FACTS
from governance import language_model
from governance.language_model import ToolCall
from rules.cases.assertions import Assertion, passes
from rules.evaluation.calls import Caller
from rules.models import Prompt
from rules.releases.facts import FACTS_A_PAGE, FactIndex
from rules.releases.publishing import bundle_of

OWN_TOOLS = (LOAD_SPEC.key, LOOK_UP_FACTS.key)
MOST_TOOL_ROUNDS = 3


@dataclass(frozen=True)
class Answer:
    text: str
    rules: frozenset[str]
    """The keys of the rules that lie behind it."""

    def unmet(self, assertions: Iterable[Assertion], caller: Caller) -> list[Assertion]:
        return [each for each in assertions if not passes(each, self.text, caller.judge)]


class Assistant:
    def __init__(self, prompt: Prompt, catalogue: Catalogue) -> None:
        self._prompt, self._catalogue = prompt, catalogue
        self._without = lru_cache(maxsize=1)(self._bundle)
        self._whole = self._bundle(frozenset())

    def answer(
        self,
        request: Mapping[str, Any],
        caller: Caller,
        *,
        without: frozenset[str] = frozenset(),
        sample: object = 0,
    ) -> Answer:
        """Charter answers its own tools. A call of any other tool is the answer, as JSON."""
        bundle = self._without(without) if without else self._whole
        route = self._route(request, bundle, without)
        if route.reply is not None:
            return Answer(route.reply, frozenset(r.key for r in route.reasons if r.kind == "rule"))
        asked = {**request, "api": language_model.api(), "model": language_model.model()}
        steps: list[dict[str, Any]] = []
        fetched: set[str] = set()
        for rounds_left in reversed(range(1 + MOST_TOOL_ROUNDS)):
            turn = bundle.assemble(**asked, phase="answer", route=route, steps=steps)
            reply = caller.ask(turn.request or {}, sample)
            if not (rounds_left and reply.calls and all(c.name in OWN_TOOLS for c in reply.calls)):
                break
            results = [
                _spec(call, bundle, request)
                if call.name == LOAD_SPEC.key
                else self._facts(call, without)
                for call in reply.calls
            ]
            texts = [result.text for result in results]
            steps += [reply.message, *language_model.tool_results(reply.calls, texts)]
            fetched.update(*(result.rules for result in results))
        calls = [{"tool": call.name, "arguments": call.arguments} for call in reply.calls]
        lines = [reply.text, *(json.dumps(call, ensure_ascii=False) for call in calls)]
        return Answer("\n".join(filter(None, lines)), frozenset({*turn.rules, *fetched}))

    @cached_property
    def _fact_index(self) -> FactIndex:
        return FactIndex(self._catalogue, load_embedder())

    def _facts(self, call: ToolCall, without: frozenset[str]) -> Answer:
        found = self._fact_index.search(_argument(call, "query"))
        facts = [fact for fact in found if fact.key not in without][:FACTS_A_PAGE]
        # The day alone: with the time, no answer that follows could ever be reused.
        reply = {"fetched_at": timezone.localdate(), "results": [fact.to_data() for fact in facts]}
        return Answer(facts_text(reply), frozenset(fact.key for fact in facts))

    def _bundle(self, without: frozenset[str]) -> Bundle:
        rules = tuple(rule for rule in self._catalogue.rules if rule.key not in without)
        return Bundle(bundle_of(self._prompt, replace(self._catalogue, rules=rules)))

    def _route(self, request: Mapping[str, Any], bundle: Bundle, without: frozenset[str]) -> Route:
        """The whole prompt's route, so that leaving a rule out alters nothing else."""
        route = self._whole.match(**request)
        if without and route.reply is not None:
            return bundle.match(**request)
        kept = (r for r in route.reasons if not (r.kind == "rule" and r.key in without))
        return replace(route, reasons=tuple(kept))


def _spec(call: ToolCall, bundle: Bundle, request: Mapping[str, Any]) -> Answer:
    key = _argument(call, "key")
    rules = (r.key for r in bundle.catalogue.rules if key and key in (r.key, r.scenario))
    return Answer(bundle.load_spec(key, request.get("variables")), frozenset(rules))


def _argument(call: ToolCall, name: str) -> str:
    try:
        return str(json.loads(call.arguments)[name])
    except (ValueError, LookupError, TypeError):
        return ""
