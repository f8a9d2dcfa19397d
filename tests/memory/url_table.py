from tests.memory.person import Person
from tests.url_access import ADMINS, AGENT, MEMBERS, Access

UNLISTED = ("portal",)
"""The subject's pages admit no role at all: see test_portal.py."""


def table(team):
    alice = Person(team, "alice")
    alice.clash("profile.md", "Lives in Lyon", "Lives in Ghent", "Lives in Oslo")
    subject = {"subject": "alice"}
    file = subject | {"path": "profile.md"}
    question = subject | {"question": alice.questions()[0]["id"]}

    def any_subject(name, method="get", data=None):
        # Each tenant has its own alice, so another tenant's token finds an empty one.
        return Access(name, AGENT, method, subject, data, owned=False)

    return [
        Access("memory-file", AGENT, kwargs=file),
        Access("memory-file", AGENT, "put", file, {"body": "Likes tea"}, owned=False),
        Access("memory-file", AGENT, "patch", file, {"append": "Likes tea"}),
        Access("memory-file", AGENT, "delete", file),
        Access("memory-history", AGENT, kwargs=file),
        Access("memory-answer", AGENT, "post", question, {"answer": "both"}),
        any_subject("memory-files"),
        any_subject("memory-context"),
        any_subject("memory-search", data={"q": "Ghent"}),
        any_subject("memory-questions"),
        any_subject("memory-recall", "post", {"message": "Where do I live?"}),
        any_subject("memory-propose", "post"),
        any_subject("memory-link", "post"),
        any_subject("memory-subject", "delete"),
        Access("memory", MEMBERS),
        Access("memory-erase", ADMINS),
        Access("memory-export", ADMINS),
        Access("memory-retention", ADMINS),
    ]
