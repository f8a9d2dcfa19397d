from pathlib import Path
from typing import Any

from governance.backups.command import FileCommand
from governance.backups.saving import back_up


class Command(FileCommand):
    help = "Write the whole database to a file. The server may be running."

    def handle(self, *, file: Path, **options: Any) -> str:
        rows = sum(table.rows for table in back_up(file).tables.values())
        return f"Wrote {rows:,} rows to {file}. It holds memory and secrets: keep it private."
