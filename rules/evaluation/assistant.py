"""One version of a prompt, answering a request as it would in production."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from charter_client.bundle import Bundle
from charter_client.catalogue import Catalogue
from charter_client.route import Route
from charter_client.tools import LOAD_SPEC
from governance import language_model
from governance.language_model import ToolCall
from rules.cases.assertions import Assertion, passes
from rules.evaluation.calls import Caller
from rules.models import Prompt
from rules.releases.publishing import bundle_of

MOST_SPEC_ROUNDS = 3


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
        """Charter answers `load_spec` itself. A call of any other tool is the answer, as JSON."""
        bundle = self._without(without) if without else self._whole
        route = self._route(request, bundle, without)
        if route.reply is not None:
            return Answer(route.reply, frozenset(r.key for r in route.reasons if r.kind == "rule"))
        asked = {**request, "api": language_model.api(), "model": language_model.model()}
        steps: list[dict[str, Any]] = []
        specs: set[str] = set()
        for _ in range(1 + MOST_SPEC_ROUNDS):
            turn = bundle.assemble(**asked, phase="answer", route=route, steps=steps)
            reply = caller.ask(turn.request or {}, sample)
            if {call.name for call in reply.calls} != {LOAD_SPEC.key}:
                break
            keys = [_spec_key(call) for call in reply.calls]
            results = [bundle.load_spec(key, request.get("variables")) for key in keys]
            steps += [reply.message, *language_model.tool_results(reply.calls, results)]
            specs.update(filter(None, keys))
        fetched = (rule.key for rule in bundle.catalogue.rules if specs & {rule.key, rule.scenario})
        calls = [{"tool": call.name, "arguments": call.arguments} for call in reply.calls]
        lines = [reply.text, *(json.dumps(call, ensure_ascii=False) for call in calls)]
        return Answer("\n".join(filter(None, lines)), frozenset({*turn.rules, *fetched}))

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


def _spec_key(call: ToolCall) -> str:
    try:
        return str(json.loads(call.arguments)["key"])
    except (ValueError, LookupError, TypeError):
        return ""
