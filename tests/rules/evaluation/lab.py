"""A live prompt with cases, and a model whose obedience the tests control."""

from rules.cases.writing import add_cases
from tests.workflow import add, ok

RULES = {
    "signature": "End every answer with the word Regards.",
    "cheerful": "Keep a cheerful mood.",
}


def obedient(asked):
    return "Here you are. Regards" if RULES["signature"] in asked.text else "Here you are."


def contains(value, *, negated=False):
    return {"kind": "contains", "value": value, "negated": negated}


def ship_rules(flow):
    flow.ship(*(add(key, body) for key, body in RULES.items()))
    return flow


class Lab:
    def __init__(self, flow, model):
        self.flow, self.model, self.api = flow, model, flow.author
        model.script = obedient

    def cases(self, count, *rules, topic="order", assertions=None, **fields):
        assertions = assertions or [contains("Regards")]
        shared = {"rules": list(rules), "assertions": assertions, **fields}
        rows = {str(n): {"message": f"About {topic} {n}", **shared} for n in range(count)}
        add_cases(actor=self.flow.team.actor("author"), prompt=self.flow.prompt, rows=rows)

    def run(self, kind="adherence", *, cap=1_000, **body):
        started = self.api.post(f"{self.flow.path}/runs/{kind}", {"cap": cap, **body})
        return self.read(ok(started, 201))

    def regress(self, change, cap=1_000):
        started = self.api.post(f"changes/{change['id']}/regression", {"cap": cap})
        return self.read(ok(started, 201))

    def read(self, run):
        return ok(self.api.get(f"runs/{run['id']}"))

    def resume(self, run, cap):
        return self.read(ok(self.api.post(f"runs/{run['id']}/continue", {"cap": cap})))

    def trials(self, run):
        return ok(self.api.get(f"runs/{run['id']}/trials"))["results"]

    def verdicts(self, **body):
        return {score["rule"]: score for score in self.run("ab", **body)["scores"]}

    def evidence(self):
        listed = ok(self.api.get(f"{self.flow.path}/evidence"))["results"]
        return {found["rule"]: found for found in listed}

    def verification(self, key):
        return self.flow.rules()[key]["verification"]
