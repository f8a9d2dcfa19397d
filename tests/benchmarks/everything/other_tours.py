"""Delivery, memory, the team's own pages, the commands and the client."""

import tempfile
from contextlib import suppress
from pathlib import Path

from charter_client import Bundle, Charter
from charter_client.api import ProblemError
from governance.accounts.invitations import invite, new_link
from memory.models import File
from memory.portal.showing import rows
from tests.benchmarks.everything import prose
from tests.benchmarks.everything.installation import SLUG, SUBJECT, facts, trace
from tests.client.loopback import Loopback

MESSAGE = "Can you check which value the function returns when the name is not bound?"
TRANSCRIPT = [{"role": "user", "content": "I moved to Ghent."}]


def delivering(visit):
    agent = {"role": "agent"}
    visit.get("api-bundle", SLUG, **agent)
    visit.get("api-bundle", SLUG, headers={"Accept": "text/plain"}, note="as text", **agent)
    turn = {"message": MESSAGE, "subject": SUBJECT}
    visit.post("api-assemble", SLUG, json=turn, read=True, **agent)
    visit.get("api-facts", SLUG, params={"q": "value"}, **agent)
    visit.get("langfuse-prompt", SLUG, **agent)
    visit.get("langfuse-projects", **agent)
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    visit.post("mcp", json=listing, read=True, **agent)
    visit.get("playground", SLUG)
    visit.post("playground", SLUG, data={"message": MESSAGE}, read=True)


def watching(visit):
    batch = [trace(f"new{n}", visit.size.releases, ["r7"]) for n in range(100)]
    visit.post("api-traces", json={"traces": batch}, role="agent", note="100 traces")
    visit.post("api-trace-verdict", SLUG, "t1", json={"out_of_bounds": True})
    visit.post("trace-verdict", SLUG, data={"id": "t2", "verdict": "in"})
    visit.get("api-prometheus")
    for name in ("metrics", "traces", "api-metrics", "api-prompt-traces", "incident-new"):
        visit.get(name, SLUG)
    opening = {"title": "Rude", "trace": "t1"}
    one, other = (visit.post("api-incidents", SLUG, json=opening).json()["id"] for _ in "12")
    for name in ("incident", "api-incident"):
        visit.get(name, one)
    failure = {"message": MESSAGE, "assertions": [{"kind": "contains", "value": "OK"}]}
    visit.send("PUT", "api-incident-failure", one, json=failure)
    assertion = {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 0, "form-0-test": "refusal"}
    visit.post("incident-failure", other, data={"message": MESSAGE, **assertion})
    visit.post("api-incident-close", one, json={"rules": ["r6"]})
    visit.post("incident-close", other, data={"note": "No rule was at fault."})
    for name in ("incidents", "api-incidents"):
        visit.get(name, SLUG)


def clash(visit, path):
    """Two writes from one version leave a question, whose id this returns."""
    with Charter(visit.server.url, visit.tokens["agent"]) as charter:
        memory = charter.memory(SUBJECT)
        version = memory.write(path, "Lives in Lyon")["version"]
        memory.write(path, "Lives in Ghent", version=version)
        with suppress(ProblemError):
            memory.write(path, "Lives in Oslo", version=version)
        return next(memory.questions())["id"]


def remembering(visit):
    agent, path = {"role": "agent"}, "topics/t1.md"
    for name in ("files", "context", "questions"):
        visit.get(f"memory-{name}", SUBJECT, **agent)
    for name in ("file", "history"):
        visit.get(f"memory-{name}", SUBJECT, path, **agent)
    visit.get("memory-search", SUBJECT, params={"q": MESSAGE}, **agent)
    visit.post("memory-recall", SUBJECT, json={"message": MESSAGE}, read=True, **agent)
    new = ("memory-file", SUBJECT, "topics/new.md")
    visit.send("PUT", *new, json={"body": facts(visit.chance)}, **agent)
    visit.send("PATCH", *new, json={"append": "Likes tea."}, **agent)
    visit.send("DELETE", *new, **agent)
    question = clash(visit, "topics/home.md")
    visit.post("memory-answer", SUBJECT, question, json={"answer": "both"}, **agent)
    visit.post("memory-propose", SUBJECT, json={"messages": TRANSCRIPT}, **agent)
    visit.send("DELETE", "memory-subject", "s0", **agent)
    for name in ("memory", "memory-erase", "memory-export", "memory-retention"):
        visit.get(name)
    visit.post("memory-export", data={"subject": SUBJECT, "reason": "They asked."})


def visiting_the_portal(visit):
    def enter(subject):
        link = visit.post("memory-link", subject, role="agent").json()["url"]
        visit.get("portal-enter", link.split("/")[-1])
        visit.post("portal-enter", link.split("/")[-1])

    enter(SUBJECT)
    file = File.objects.get(subject__name=SUBJECT, path="topics/t2.md")
    first, second, *_ = ((file.uid, row.digest) for row in rows(file).values())
    for name in ("portal", "portal-add", "portal-history", "portal-privacy", "portal-erase"):
        visit.get(name)
    visit.post("portal", data={"q": MESSAGE}, read=True, note="a search")
    visit.get("portal-fact", *first)
    visit.post("portal-edit", *first, data={"text": "Likes coffee."})
    visit.post("portal-forget", *second)
    visit.post("portal-forget-group", file.uid)
    visit.post("portal-add", data={"text": "Likes rain."})
    visit.post("portal-answer", clash(visit, "topics/town.md"), data={"answer": "both"})
    visit.post("portal-download")
    visit.post("portal-pause", data={"paused": "no"})
    visit.post("portal-leave")


def administering(visit):
    team, admin = visit.team, visit.team.actor("admin")
    for name in ("favicon", "healthz", "readyz", "schema", "api-docs", "account_login"):
        visit.get(name)
    for name in ("members", "tokens", "audit", "alerts", "webhooks"):
        visit.get(name)
        visit.get(f"api-{name}")
    visit.get("audit-export", kind="download")
    visit.get("admin:governance_job_changelist")
    invitation, link = invite(actor=admin, role="author")
    visit.get("join", link.split("/")[-1])
    visit.get("setup", new_link("setup", role="admin")[1].split("/")[-1])
    visit.post("invite", data={"role": "viewer"})
    visit.post("invitation-revoke", invitation.pk)
    visit.post("switch-tenant", team.tenant.pk)
    one, other = (team.member("author", name).pk for name in ("author0", "author1"))
    visit.post("member-role", one, data={"role": "viewer"})
    visit.send("PATCH", "api-member", other, json={"role": "viewer"})
    visit.post("member-deactivate", one, data={"successor": admin.member_id})
    visit.post("api-member-deactivate", other, json={"successor": admin.member_id})
    wanted = {"name": "laptop", "role": "viewer"}
    visit.post("token-revoke", visit.post("api-tokens", json=wanted).json()["id"])
    visit.send("DELETE", "api-token", visit.post("api-tokens", json=wanted).json()["id"])


def alerting(visit):
    with Loopback() as receiver:
        receiver.answer = lambda request: (200, {})
        wanted = {"url": receiver.url}
        one, other = (visit.post("api-webhooks", json=wanted).json()["id"] for _ in "12")
        visit.post("webhook-test", one)
        visit.post("api-webhook-test", one)
        visit.get("api-webhook-deliveries", one)
        visit.post("webhook-switch", other, data={"to": "off"})
        visit.post("webhook-delete", other)
        visit.send("DELETE", "api-webhook", one)


def commanding(visit):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "prompt.md").write_text(prose.document(visit.size.rules))
        visit.run("check", folder / "prompt.md")
        visit.run("import", folder / "prompt.md", "--prompt", "imported", note="unchanged")
        visit.run("export", SLUG, folder / "export")
        visit.run("push", folder / "export", note="unchanged")
        visit.run("pull", SLUG, "--output", folder / "bundle.json")
        visit.run("slim", "small3", "--target", "600", note="a small prompt")
        visit.run("eval", "small2", "--estimate", note="a small prompt")
        visit.run("token", "--tenant", "bench", "--user", "new", "--role", "viewer")
        visit.run("recover", "author2")
        visit.run("migrate")
        visit.run("backup", folder / "backup")


def calling(visit):
    with Charter(visit.server.url, visit.tokens["agent"], timeout=60, memory_timeout=60) as charter:
        with tempfile.NamedTemporaryFile() as file:
            file.write(visit.send("GET", "api-bundle", SLUG).content)
            file.flush()
            bundle = visit.call(Bundle.load, file.name, read=False)
        visit.call(charter.bundle, SLUG)
        visit.call(bundle.prepare)
        visit.call(bundle.match, message=MESSAGE)
        visit.call(bundle.assemble, message=MESSAGE)
        visit.call(bundle.load_spec, "s000")
        visit.call(charter.assemble, SLUG, message=MESSAGE, subject=SUBJECT)
        turn = visit.call(charter.trace, bundle.assemble(), read=False)
        visit.call(charter.record_usage, turn, "openai-chat", {"prompt_tokens": 9}, read=False)
        visit.call(charter.flush, read=False)
        visit.call(charter.recall, SUBJECT, MESSAGE)
        visit.call(charter.look_up_facts, SLUG, "value")
        visit.call(charter.refresh)
        _calling_memory(visit, visit.call(charter.memory, SUBJECT, read=False))
        visit.call(charter.close, read=False)


def _calling_memory(visit, memory):
    for method in (memory.context, memory.files, memory.questions, memory.portal_link):
        visit.call(method)
    visit.call(memory.search, MESSAGE)
    visit.call(memory.read, "profile.md")
    visit.call(memory.history, "profile.md")
    for method, *args in (
        (memory.write, "topics/drinks.md", "Likes cocoa."),
        (memory.append, "topics/drinks.md", "Likes milk."),
        (memory.replace, "topics/drinks.md", "cocoa", "water"),
        (memory.insert, "topics/drinks.md", 1, "Likes juice."),
        (memory.rename, "topics/drinks.md", "topics/thirst.md"),
        (memory.delete, "topics/thirst.md"),
        (memory.answer, clash(visit, "topics/city.md"), "both"),
        (memory.propose, TRANSCRIPT),
        (memory.erase,),
    ):
        visit.call(method, *args, read=False)
