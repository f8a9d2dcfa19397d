"""Median latency of memory over HTTP: one client, one web worker, made-up files of ten lines."""

import argparse
import http.client
import json
import os
import random
from itertools import count, tee
from urllib.parse import quote

import django
from django.db import connection

from charter_client.embeddings import load_embedder
from tests.benchmarks.harness import eventually, fresh_postgres, milliseconds, serving

FILES, LARGE, LINES = 30, 1_000, 10
COPIED_AT_ONCE = 1_000
WORDS = [
    "Ana Ben Chen Dara Emil Farah Gus Hana Ivo Jude".split(),  # noqa: SIM905
    "enjoys teaches avoids studies plans remembers organises recommends".split(),  # noqa: SIM905
    "chess pottery hiking jazz baking rowing poetry tennis sailing yoga opera karate".split(),  # noqa: SIM905
    ["with friends", "for a charity", "with the children", "at the club", "with colleagues"],
    "Lyon Ghent Oslo Porto Kyoto Lagos Quito Perth Delhi Cairo".split(),  # noqa: SIM905
    "January March May July September November".split(),  # noqa: SIM905
]
chance = random.Random(0)


def sentence():
    return "{} {} {} {} in {} every {}.".format(*map(chance.choice, WORDS))


def body():
    return "\n".join(sentence() for _ in range(LINES))


def seed(token):
    from governance.api.authentication import identify
    from memory.writes import write_file

    actor = identify(token)[0]
    paths = ["profile.md", "preferences.md", *(f"topics/t{n}.md" for n in range(2, LARGE))]
    for subject, files in (("s0", FILES), ("large", LARGE)):
        for path in paths[:files]:
            write_file(subject, path, body(), actor=actor)


def wait_for_vectors():
    from memory.models import File

    eventually(lambda: not File.objects.filter(unindexed=True).exists())


def copy_subjects(numbers):
    """Give further subjects the first one's rows, which saves embedding them all."""
    from memory.erasure.columns import checksum
    from memory.models import Access, File, Subject

    first = Subject.objects.get(name="s0")
    made = Subject.objects.bulk_create(
        Subject(tenant=first.tenant, name=name, digest=name, checksum=checksum(name))
        for name in (f"s{n}" for n in numbers)
    )
    access = first.accesses.values("day", "who").get()
    Access.objects.bulk_create(Access(subject=subject, **access) for subject in made)
    files, versions = (
        ", ".join(f'"{f.column}"' for f in model._meta.fields if f.name not in skipped)
        for model, skipped in (
            (File, ("id", "subject")),
            (
                File.history.model,
                (
                    "history_id",
                    "history_date",
                    "history_type",
                    "history_user",
                    "history_change_reason",
                ),
            ),
        )
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO memory_file (subject_id, {files}) SELECT copy.pk, {files} "
            "FROM (SELECT id AS pk FROM memory_subject WHERE id >= %s) copy "
            "CROSS JOIN memory_file WHERE subject_id = %s",
            [made[0].pk, first.pk],
        )
        cursor.execute(
            f"INSERT INTO memory_historicalfile (history_date, history_type, {versions}) "
            f"SELECT updated_at, '+', {versions} FROM memory_file WHERE subject_id >= %s",
            [made[0].pk],
        )
        sqlite = connection.vendor == "sqlite"
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)" if sqlite else "VACUUM ANALYZE")
    # Or each write would wait for the disk to take all this.
    os.sync()


def measure(server, token, subjects):
    # The standard library's client, since httpx would add as much time as a read takes.
    client = http.client.HTTPConnection(server.url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(method, route, sent=None, subject=None):
        path = f"/api/v1/subjects/{subject or f's{chance.randrange(1, subjects)}'}/{route}"
        client.request(method, path, sent and json.dumps(sent).encode(), headers)
        reply = client.getresponse()
        text = reply.read()
        assert reply.status < 300, text

    def search():
        return f"search?q={quote('Who ' + sentence().split(' ', 1)[1])}"

    # The second time, the operating system has their rows in its cache at any size.
    first, again = tee(f"s{chance.randrange(1, subjects)}" for _ in count())
    calls = {
        "read": lambda: send("GET", f"files/topics/t{chance.randrange(2, FILES)}.md"),
        "context": lambda: send("GET", "context"),
        "search": lambda: send("GET", search(), subject=next(first)),
        "search of the same subjects again": lambda: send("GET", search(), subject=next(again)),
        f"search of {LARGE:,} files": lambda: send("GET", search(), subject="large"),
        "append": lambda: send("PATCH", "files/topics/t5.md", {"append": sentence()}),
        "create": lambda: send("PUT", f"files/areas/a{chance.random()}.md", {"body": body()}),
    }
    print(f"{subjects:,} subjects of {FILES} files, median and 95th percentile:")
    for name, call in calls.items():
        print("  {}: {:.1f} ms, {:.1f} ms".format(name, *milliseconds(call)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--postgres", default="", help="a server's URL; default: SQLite")
    options = parser.parse_args()
    load_embedder(download=True)
    with fresh_postgres(options.postgres) as url, serving(database_url=url) as server:
        token = server.token("agent")
        os.environ.update(server.env)
        django.setup()
        seed(token)
        for before, subjects in zip([1, *options.subjects], options.subjects, strict=False):
            # Or the worker would still be embedding one round's writes during the next one's reads.
            wait_for_vectors()
            # In batches, as the server's scheduler waits while the database is locked.
            for start in range(before, subjects, COPIED_AT_ONCE):
                copy_subjects(range(start, min(start + COPIED_AT_ONCE, subjects)))
            measure(server, token, subjects)


if __name__ == "__main__":
    main()
