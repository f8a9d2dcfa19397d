"""The API as careful callers use it: on the next node, again, when one is away."""

from itertools import cycle

import httpx

from tests.benchmarks.harness import eventually
from tests.workflow import ANSWERS, codes, ok

PROMPT = "prompts/support"


class Caller:
    def __init__(self, nodes, token):
        self.token = token
        self._urls = cycle([node.url for node in nodes])
        self._http = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=30)

    def once(self, method, path, body=None, **options):
        return self._http.request(method, f"{next(self._urls)}/api/v1/{path}", json=body, **options)

    def __call__(self, method, path, body=None):
        """Only a lost connection and a 503 are tried again. A 500 is for the test to see."""

        def attempt():
            response = self.once(method, path, body)
            return response.status_code != 503 and response

        return eventually(attempt)

    def get(self, path):
        return ok(self("GET", path))

    def listed(self, path):
        page = self.get(path)
        while True:
            yield from page["results"]
            if not page["next"]:
                return
            page = self.get(page["next"].partition("/api/v1/")[2])


class Team:
    """An author, a reviewer and an agent, with one prompt."""

    def __init__(self, stack, *nodes):
        self.author, self.reviewer, self.agent = (
            Caller(nodes, stack.token(role)) for role in ("author", "reviewer", "agent")
        )
        ok(self.author("POST", "prompts", {"slug": "support"}), 201)

    def propose(self, *edits):
        body = {"title": "A change", "answers": ANSWERS, "edits": edits}
        return f"changes/{ok(self.author('POST', f'{PROMPT}/changes', body), 201)['id']}"

    def checked(self, change):
        eventually(lambda: "checking" not in codes(self.author.get(change)))
        return self.author.get(change)

    def merge(self, change):
        approval = {"revision": self.checked(change)["revision"]}
        ok(self.reviewer("POST", f"{change}/approve", approval))
        merged = self.author("POST", f"{change}/merge")
        # The first try may have merged it, and its reply been lost.
        assert merged.status_code in (200, 409), merged.text
        release = merged.json().get("release") or self.author.get(change)["release"]
        assert release, merged.text
        return release

    def promote(self, release):
        ok(self.reviewer("PUT", f"{PROMPT}/environments/production", {"release": release}))

    def ship(self, *edits):
        self.promote(self.merge(self.propose(*edits)))

    def add_case(self, message, rule):
        case = {"message": message, "rules": [rule], "assertions": [{"kind": "refusal"}]}
        ok(self.author("POST", f"{PROMPT}/cases", case), 201)

    def evaluate(self):
        run = ok(self.reviewer("POST", f"{PROMPT}/runs/adherence", {"cap": 100}), 201)
        return f"runs/{run['id']}"
