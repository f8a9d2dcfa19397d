"""One subject's memory, as an agent reaches it."""

from urllib.parse import quote

from django.db import connection

from governance.api.authentication import identify
from memory.models import Subject
from tests.team import Pages


class Person:
    def __init__(self, team, name):
        self.team, self.name = team, name
        self.api = team.api("agent")
        self.actor = identify(self.api.token)[0]
        self.url = f"subjects/{quote(name, safe='')}"

    @property
    def subject(self):
        return Subject.objects.get(tenant=self.team.tenant, name=self.name)

    def get(self, route, **query):
        return self.api.get(f"{self.url}/{route}", query)

    def post(self, route, **body):
        return self.api.post(f"{self.url}/{route}", body)

    def put(self, path, body, **more):
        return self.api.put(f"{self.url}/files/{quote(path)}", {"body": body, **more})

    def patch(self, path, **edit):
        return self.api.patch(f"{self.url}/files/{quote(path)}", edit)

    def replace(self, path, old, new):
        return self.patch(path, replace={"old": old, "new": new})

    def delete(self, path):
        return self.api.delete(f"{self.url}/files/{quote(path)}")

    def erase(self):
        return self.api.delete(self.url)

    def read(self, path):
        return self.get(f"files/{quote(path)}").json()

    def body(self, path):
        return self.read(path)["body"]

    def paths(self, **query):
        return [file["path"] for file in self.get("files", **query).json()["results"]]

    def found(self, query, **more):
        return [hit["path"] for hit in self.get("search", q=query, **more).json()["results"]]

    def questions(self):
        return self.get("questions").json()["results"]

    def recall(self, message=""):
        return self.post("recall", message=message).json()

    def clash(self, path, base, first, second):
        """Two surfaces write from one version. Returns the reply to the second."""
        version = self.put(path, base).json()["version"]
        self.put(path, first, version=version, source="Web chat")
        return self.put(path, second, version=version, source="Phone app")

    def link(self):
        return self.post("portal-links").json()["url"]

    def pages(self):
        client = Pages()
        client.post(self.link())
        return client


def every_table():
    """All that the database holds, as lower-case text."""
    with connection.cursor() as cursor:
        names = connection.introspection.table_names()
        rows = [cursor.execute(f'SELECT * FROM "{name}"').fetchall() for name in names]
    return repr(rows).lower()
