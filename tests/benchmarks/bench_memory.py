"""Median latency of memory over HTTP: one client, one web worker, made-up files of ten lines."""

import argparse
import http.client
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.parse import quote

from django.db import connection

from tests.benchmarks.bench_memory_search import set_up_django

CHARTER = Path(sys.executable).with_name("charter")
FILES, LARGE, LINES, REQUESTS = 30, 1_000, 10, 300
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
    """Write and index two subjects as an agent would."""
    from governance.api.authentication import identify
    from memory.upkeep import index_files
    from memory.writes import write_file

    actor = identify(token)[0]
    paths = ["profile.md", "preferences.md", *(f"topics/t{n}.md" for n in range(2, LARGE))]
    for subject, count in (("s0", FILES), ("large", LARGE)):
        for path in paths[:count]:
            write_file(subject, path, body(), actor=actor)
    index_files(seconds=3_600)


def copy_subjects(numbers):
    """Give further subjects the first one's rows, which saves embedding them all."""
    from memory.models import File, Subject

    first = Subject.objects.get(name="s0")
    made = Subject.objects.bulk_create(
        Subject(tenant=first.tenant, name=f"s{n}", digest=f"s{n}") for n in numbers
    )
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
    connection.close()


@contextmanager
def served(token):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([CHARTER, "serve", "--port", str(port)], stdout=subprocess.DEVNULL)
    client = http.client.HTTPConnection("127.0.0.1", port)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def timed(method, path, sent=None):
        began = time.perf_counter()
        client.request(
            method, f"/api/v1/subjects/{path}", sent and json.dumps(sent).encode(), headers
        )
        reply = client.getresponse()
        text = reply.read()
        assert reply.status < 300, text
        return 1000 * (time.perf_counter() - began)

    try:
        while client.sock is None and server.poll() is None:
            time.sleep(0.2)
            with suppress(ConnectionError):
                client.connect()
        time.sleep(5)  # The worker is still starting.
        yield timed
    finally:
        client.close()
        server.terminate()
        server.wait()


def measure(token, subjects):
    def anyone():
        return f"s{chance.randrange(1, subjects)}"

    def query():
        return quote(f"Who {sentence().split(' ', 1)[1]}")

    requests = {
        "read": lambda n: ("GET", f"{anyone()}/files/topics/t{chance.randrange(2, FILES)}.md"),
        "context": lambda n: ("GET", f"{anyone()}/context"),
        "search": lambda n: ("GET", f"{anyone()}/search?q={query()}"),
        f"search of {LARGE:,} files": lambda n: ("GET", f"large/search?q={query()}"),
        "append": lambda n: ("PATCH", f"{anyone()}/files/topics/t5.md", {"append": sentence()}),
        "create": lambda n: ("PUT", f"{anyone()}/files/areas/{subjects}-{n}.md", {"body": body()}),
    }
    with served(token) as timed:
        medians = {
            name: median(timed(*request(n)) for n in range(REQUESTS))
            for name, request in requests.items()
        }
    figures = ", ".join(f"{name} {ms:.1f} ms" for name, ms in medians.items())
    print(f"{subjects:,} subjects of {FILES} files: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--database-url", default="", help="an empty database; default: SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        token = set_up_django(folder, options.database_url)
        seed(token)
        for before, subjects in zip([1, *options.subjects], options.subjects, strict=False):
            copy_subjects(range(before, subjects))
            measure(token, subjects)


if __name__ == "__main__":
    main()
