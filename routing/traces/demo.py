"""Made-up traffic for the demo's prompt, marked as simulated wherever it shows."""

import random
from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from charter_client.tracing import Report
from governance.demo import Demo
from routing.traces.intake import send_traces
from routing.traces.verdicts import give_verdict
from rules.models import Prompt
from rules.models.releases import PRODUCTION

DAYS = 21
TURNS_A_DAY = 24
JUDGED = 126


def build(demo: Demo) -> None:
    prompt = Prompt.objects.find(demo.agent, slug="bike-hire")
    chance = random.Random(0)
    reports = list(_turns(prompt, chance))
    send_traces(reports, actor=demo.agent, simulated=True)
    for report in reports[:: len(reports) // JUDGED]:
        bad = chance.random() < 0.06
        give_verdict(actor=demo.agent, prompt=prompt, trace_id=report["id"], out_of_bounds=bad)


def _turns(prompt: Prompt, chance: random.Random) -> Iterator[Report]:
    release, now = prompt.environments.get(name=PRODUCTION).release, timezone.now()
    on_demand = [rule.key for rule in release.catalogue.rules if rule.layer in ("L2", "L3")]
    for number in range(DAYS * TURNS_A_DAY):
        at = now - timedelta(days=number / TURNS_A_DAY)
        sent = chance.randint(1_500, 4_000)
        cached = round(sent * chance.uniform(0.75, 0.95)) if chance.random() < 0.85 else 0
        yield {
            "id": f"simulated-{number}",
            "prompt": prompt.slug,
            "release": release.number,
            "at": at,
            "rules": chance.sample(on_demand, min(2, len(on_demand))),
            "api": "openai-chat",
            "usage": {"prompt_tokens": sent, "prompt_tokens_details": {"cached_tokens": cached}},
        }
