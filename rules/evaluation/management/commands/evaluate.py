import json
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from django.core.management.base import CommandError

from governance.remote import RemoteCommand

POLL_SECONDS = 1.0
FAILED, UNFINISHED = 1, 2


class Command(RemoteCommand):
    help = (
        "Run a prompt's test cases against the server's language model. "
        "Exit 0: passed; 1: failed; 2: not finished, or a call failed."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("prompt")
        kind = parser.add_mutually_exclusive_group()
        kind.add_argument("--environment", help="test this; default: the newest release")
        kind.add_argument("--ab", nargs="*", metavar="RULE", help="A/B test these rules, or all")
        kind.add_argument("--change", type=int, help="compare this change with production")
        parser.add_argument("--cap", type=int, default=500, help="the most calls; default: 500")
        parser.add_argument("--estimate", action="store_true", help="only say what it would cost")
        parser.add_argument(
            "--at-least", type=float, default=100, metavar="PERCENT", help="of cases must pass"
        )
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *args: Any, cap: int, estimate: bool, at_least: float, **options: Any) -> None:
        try:
            run = self.start(cap=0 if estimate else cap, **options)
            while run["state"] == "running":
                time.sleep(POLL_SECONDS)
                run = self.call("GET", f"runs/{run['id']}").json()
        except CommandError as error:
            raise CommandError(str(error), returncode=UNFINISHED) from error
        as_json = options["format"] == "json"
        self.stdout.write(json.dumps(run, indent=2) if as_json else "\n".join(_report(run)))
        if estimate and run["estimated_calls"] is not None:
            return
        if run["state"] != "done":
            why = run["stopped_because"] or "It was cancelled, or its estimate is over --cap."
            raise CommandError(f"The run did not finish. {why}", returncode=UNFINISHED)
        if run["errors"]:
            raise CommandError(f"{run['errors']} answers are missing.", returncode=UNFINISHED)
        if failure := _failure(run, at_least):
            raise CommandError(failure, returncode=FAILED)

    def start(self, *, prompt: str, cap: int, **options: Any) -> dict[str, Any]:
        runs = f"prompts/{quote(prompt, safe='')}/runs"
        body: dict[str, Any] = {"cap": cap}
        if options["change"] is not None:
            change = f"changes/{options['change']}"
            if self.call("GET", change).json()["prompt"] != prompt:
                raise CommandError(f"Change {options['change']} is not a change of {prompt}.")
            path = f"{change}/regression"
        elif options["ab"] is not None:
            path, body["rules"] = f"{runs}/ab", options["ab"]
        else:
            path = f"{runs}/adherence"
            body |= {"environment": options["environment"]} if options["environment"] else {}
        return self.call("POST", path, json=body).json()


def _failure(run: dict[str, Any], at_least: float) -> str:
    if run["broken"]:
        return f"The change breaks cases {', '.join(map(str, run['broken']))}."
    if harmful := [score["rule"] for score in run["scores"] if score["verdict"] == "harmful"]:
        return f"Harmful: {', '.join(harmful)}."
    too_few = 100 * run["passed"] < at_least * (run["passed"] + run["failed"])
    return f"Under {at_least:g}% passed." if run["kind"] == "adherence" and too_few else ""


def _report(run: dict[str, Any]) -> Iterator[str]:
    yield f"Run {run['id']} with {run['model']}: {run['url']}"
    if run["estimated_calls"] is not None:
        yield (
            f"Estimate: {run['estimated_calls']:,} calls, {run['estimated_tokens']:,} input "
            f"tokens. Made: {run['calls']:,} calls."
        )
    if run["state"] != "done":
        return
    yield f"{run['passed']} passed, {run['failed']} failed, {run['errors']} errors"
    for score in run["scores"]:
        parts = [f"{score['passed']} of {score['cases']}"]
        if rate := score["adherence"]:
            parts[0] += f" ({rate['low']:.0%} to {rate['high']:.0%})"
        parts += [score["verdict"], "model-judged" if score["model_judged"] else ""]
        if score["cases_needed"]:
            parts.append(f"about {score['cases_needed']} more cases needed")
        yield f"{score['rule']}: {', '.join(filter(None, parts))}"
