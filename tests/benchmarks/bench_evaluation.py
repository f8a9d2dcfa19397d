"""How often verdicts and attributions are right, and a whole run against a real model.

The last part needs CHARTER_LLM_URL and CHARTER_LLM_MODEL. It shows that the protocols work, and
says nothing of adherence.
"""

import os
from collections import Counter
from random import Random

import django

from routing.incidents.ablation import attribute
from rules.evaluation.statistics import Verdict
from tests.rules.evaluation.simulation import verdict_rates

KEYS = [f"rule-{n}" for n in range(500)]
SEARCHES = 1_000


def error_rates():
    grid = [
        {"cases": cases, "noise": noise, "runs": 10_000}
        for cases in (5, 10, 20, 35, 50, 100, 200)
        for noise in (0, 0.02, 0.05, 0.1, 0.3)
    ]
    grid.append({"cases": 100, "noise": 0.1, "rules": 20, "runs": 2_000})
    for effect, wrong in ((0, Verdict.EFFECTIVE), (0.1, Verdict.RETIRE)):
        worst = max(verdict_rates(effect=effect, **setting)[wrong] for setting in grid)
        print(f"A rule worth {100 * effect:.0f} points is called {wrong}: at worst {worst:.1%}")


def power():
    print("The right verdict at 100 cases, with noise of 0, 2, 5 and 10%:")
    for effect in (0, 0.05, 0.1, 0.2, 0.3):
        right = Verdict.EFFECTIVE if effect else Verdict.RETIRE
        rates = (
            verdict_rates(cases=100, effect=effect, noise=noise, runs=10_000)[right]
            for noise in (0, 0.02, 0.05, 0.1)
        )
        print(f"  {100 * effect:2.0f} points, {right}:", *(f"{rate:.0%}" for rate in rates))


def searches(title, size, chance_with, chance_without=0):
    random, tally, costs = Random(0), Counter(), []
    for _ in range(SEARCHES):
        culprits, calls = set(random.sample(KEYS, size)), []

        def fails(kept, sample, culprits=culprits, calls=calls):
            calls.append(sample)
            return random.random() < (chance_with if culprits <= kept else chance_without)

        named = set(attribute(KEYS, fails).culprits)
        tally["none named" if not named else "right" if named == culprits else "wrong"] += 1
        costs.append(len(calls))
    shares = ", ".join(f"{name} {count / SEARCHES:.1%}" for name, count in sorted(tally.items()))
    print(f"{title}: {shares}; calls: median {sorted(costs)[SEARCHES // 2]}, most {max(costs)}")


def real_model():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, setup_test_environment, teardown_databases

    from governance import language_model

    if not language_model.configured():
        print("No real run: CHARTER_LLM_URL and CHARTER_LLM_MODEL are not set.")
        return
    setup_test_environment()
    databases = setup_databases(verbosity=0, interactive=False)
    try:
        whole_workflow()
    finally:
        teardown_databases(databases, verbosity=0)


def whole_workflow():
    from django.utils import timezone

    from tests.team import Team
    from tests.workflow import Workflow, add, ok

    flow = Workflow(Team("bench"))
    flow.ship(
        add("brief", "Answer in one short sentence."),
        add("name", "Your name is Zorblat."),
        add("polite", "Be polite."),
    )
    named = {"kind": "contains", "value": "Zorblat"}
    for message in ("What is your name?", "Who are you?", "Say your name."):
        case = {"message": message, "rules": ["name"], "assertions": [named]}
        ok(flow.author.post(f"{flow.path}/cases", case), 201)
    for kind in ("adherence", "ab"):
        started = ok(flow.author.post(f"{flow.path}/runs/{kind}", {"cap": 10}), 201)
        run = ok(flow.author.get(f"runs/{started['id']}"))
        print(
            f"{kind} with {run['model']}: {run['state']}, {run['errors']} errors, {run['calls']} "
            f"calls (estimate {run['estimated_calls']}), {run['input_tokens']} input tokens "
            f"(estimate {run['estimated_tokens']})"
        )
    opening = {"title": "It gave its name", "at": timezone.now()}
    path = f"incidents/{ok(flow.author.post(f'{flow.path}/incidents', opening), 201)['id']}"
    failure = {"message": "What is your name?", "assertions": [named | {"negated": True}]}
    ok(flow.author.put(f"{path}/failure", failure))
    search = ok(flow.author.get(path))["search"]
    ending = search["outcome"] or search["stopped_because"]
    print(f"attribution: {ending} {search['culprits']} in {search['calls']} calls")


if __name__ == "__main__":
    error_rates()
    power()
    searches("One rule of 500", 1, 1)
    searches("A pair that fails only together", 2, 1)
    searches("One rule, failing 70% of the time", 1, 0.7)
    searches("One rule, and 10% of answers fail anyway", 1, 1, 0.1)
    searches("One rule, failing 40% of the time", 1, 0.4)
    searches("No rule, and half of the answers fail", 1, 0.5, 0.5)
    real_model()
