"""Every page, endpoint, command and client call, at usual size and at ten times, as one table.

PostgreSQL is measured when DATABASE_URL names a server. It fails if anything goes unmeasured.
"""

import argparse
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import django

from tests.benchmarks.harness import cpu_seconds, fresh_postgres, serving
from tests.scripted_model import ScriptedModel

SIZES = {"usual": 1, "tenfold": 10}
KINDS = ("page", "form", "download", "endpoint", "job", "command", "client")


def script(asked):
    return "No." if "FAIL" in asked.text else "OK []"


def measure(postgres, factor, options):
    """The rows of one installation, and what went wrong."""
    model = ScriptedModel(script)
    os.environ.update(model.environ, CHARTER_ALLOW_INTERNAL_WEBHOOKS="true")
    with fresh_postgres(postgres) as url, serving(database_url=url) as server:
        os.environ.update(server.env)
        django.setup()
        from tests.benchmarks.everything import installation, itinerary
        from tests.benchmarks.everything.visitor import Visitor

        began, size = time.perf_counter(), installation.Size().times(factor)
        team = installation.build(size)
        print(f"Built in {time.perf_counter() - began:.0f} s: {size}", file=sys.stderr)
        clock = (lambda: cpu_seconds(server.process)) if options.cpu else time.perf_counter
        visit = Visitor(server, team, size, only=options.only, clock=clock)
        faults = itinerary.follow(visit, options.tour)
        return visit.rows, faults


def cell(times):
    return " / ".join(f"{ms:,.0f}" for ms in times if ms is not None)


def print_table(columns, slowest):
    def first(row):
        return max(rows[row][0] for rows in columns.values() if row in rows)

    found = sorted({row for rows in columns.values() for row in rows}, key=first, reverse=True)
    print("Milliseconds: the first call / the median of three more, if it is a read.\n")
    print("| Kind | Call |", " | ".join(columns), "|")
    print("|---|---|" + "--:|" * len(columns))
    for kind in KINDS:
        for row in [row for row in found if row[0] == kind][:slowest]:
            cells = (cell(rows.get(row, ())) for rows in columns.values())
            print("|", " | ".join([*row, *cells]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgresql"])
    parser.add_argument("--size", choices=SIZES)
    parser.add_argument("--tour", nargs="+", default=[], help="see everything/itinerary.py")
    parser.add_argument("--only", default="", help="a pattern for the rows; writes still happen")
    parser.add_argument("--slowest", type=int, help="print this many rows of each kind")
    parser.add_argument("--cpu", action="store_true", help="the server's CPU time, not the clock's")
    options = parser.parse_args()
    databases = {"SQLite": ""}
    if url := os.environ.get("DATABASE_URL"):
        databases["PostgreSQL"] = url
    elif options.database == "postgresql":
        parser.error("Set DATABASE_URL.")

    columns, faults = {}, []
    # Django is set up once in a process, so each installation gets a new one.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for size, factor in SIZES.items():
            for name, url in databases.items():
                if options.size in (None, size) and options.database in (None, name.lower()):
                    rows, found = pool.submit(measure, url, factor, options).result()
                    columns[f"{name}, {size}"] = rows
                    faults += [f"{name}, {size}: {fault}" for fault in found]
    print_table(columns, options.slowest)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
