"""CPU time and peak memory of `charter backup` and `charter restore`, at two sizes.

With DATABASE_URL set, the backup is also restored into PostgreSQL and made again from there.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.harness import CHARTER, fresh_postgres

SIZES = (5_000, 50_000)
FILL = """
import random
from django.utils import timezone
from governance.models import Tenant
from memory.models import File, Subject

tenant = Tenant.objects.create(slug="bench", name="Bench")
now, chance = timezone.now(), random.Random(1)
dates = dict(updated_at=now, used_on=now.date(), review_on=now.date())
for person in range({files} // 100):
    subject = Subject.objects.create(tenant=tenant, name=person, digest=person)
    File.objects.bulk_create(
        File(
            subject=subject, path=number, key=number, version=1, **dates,
            body=chance.randbytes(500).hex(), vectors=chance.randbytes(1_500),
        )
        for number in range(100)
    )
"""


def run(folder, database_url, *arguments):
    env = os.environ | {"CHARTER_DATA_DIR": str(folder), "DATABASE_URL": database_url}
    process = subprocess.Popen([CHARTER, *arguments], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"charter {arguments[0]} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main():
    for files in SIZES:
        with (
            tempfile.TemporaryDirectory() as name,
            fresh_postgres(os.environ.get("DATABASE_URL")) as url,
        ):
            source, target, file = (Path(name, part) for part in ("from", "to", "backup.zip"))
            run(source, "", "migrate")
            run(source, "", "shell", "-c", FILL.format(files=files))
            print(f"{files:,} memory files")
            print("  backup of SQLite:", run(source, "", "backup", file))
            print(f"  file: {file.stat().st_size / 1e6:.0f} MB")
            print("  restore into SQLite:", run(target, "", "restore", file))
            if url:
                print("  restore into PostgreSQL:", run(target, url, "restore", file))
                print("  backup of PostgreSQL:", run(target, url, "backup", file))


if __name__ == "__main__":
    main()
