"""A backend for Anthropic's memory tool. Needs the `anthropic` package."""

from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam

from charter_client.api import CharterError
from charter_client.memory.subject import Reply, SubjectMemory
from charter_client.untrusted import quote

ROOT = "/memories"
FOLDERS = ("areas", "people", "topics")
LAYOUT = (
    f"Files are {ROOT}/profile.md, {ROOT}/preferences.md, and NAME.md in "
    f"{', '.join(f'{ROOT}/{folder}/' for folder in FOLDERS)}. Write one lasting fact a line."
)
MAX_LISTED = 200
ARGUMENTS: dict[str, dict[str, type]] = {
    "view": {"path": str},
    "create": {"path": str, "file_text": str},
    "str_replace": {"path": str, "old_str": str},
    "insert": {"path": str, "insert_line": int, "insert_text": str},
    "delete": {"path": str},
    "rename": {"old_path": str, "new_path": str},
}


class MemoryTool(BetaAbstractMemoryTool):
    """Make one for each conversation: commands carry no version, so it notes what was read."""

    def __init__(
        self, memory: SubjectMemory, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = memory
        self._seen: dict[str, int] = {}

    def call(self, input: object) -> Any:
        """The SDK passes on whatever the model wrote, unchecked."""
        if not isinstance(input, dict) or str(input.get("command")) not in ARGUMENTS:
            raise ToolError(f"The command is one of {', '.join(ARGUMENTS)}.")
        for name, kind in ARGUMENTS[input["command"]].items():
            if not isinstance(input.get(name), kind):
                raise ToolError(f"{input['command']} needs `{name}`, of type {kind.__name__}.")
        try:
            return super().call(input)
        except (CharterError, UnicodeError) as error:
            raise ToolError(str(error)) from error

    def view(self, command: Any) -> str:
        path = _relative(command.path)
        if not path or path in FOLDERS:
            return self._listing(path)
        file = self._memory.read(path)
        self._seen[path] = file["version"]
        numbered = [f"{n:6}\t{line}" for n, line in enumerate(file["body"].split("\n"), 1)]
        match command.view_range:
            case None:
                pass
            case [int(first), int(last)]:
                numbered = numbered[max(first, 1) - 1 : None if last == -1 else last]
            case _:
                raise ToolError("`view_range` is two line numbers; -1 stands for the last.")
        content = quote("memory", "\n".join(numbered))
        return f"Here's the content of {command.path} with line numbers:\n{content}"

    def create(self, command: Any) -> str:
        path = _file(command.path)
        reply = self._memory.write(path, command.file_text, version=self._seen.get(path))
        return self._written(path, reply, f"File created successfully at: {command.path}")

    def str_replace(self, command: Any) -> str:
        path = _file(command.path)
        reply = self._memory.replace(path, command.old_str, command.new_str or "")
        return self._written(path, reply, "The memory file has been edited.")

    def insert(self, command: Any) -> str:
        path = _file(command.path)
        reply = self._memory.insert(path, command.insert_line, command.insert_text)
        return self._written(path, reply, f"The file {command.path} has been edited.")

    def delete(self, command: Any) -> str:
        path = _relative(command.path)
        if not path:
            raise ToolError(f"{ROOT} itself cannot be deleted. The person can, on their own page.")
        doomed = [file["path"] for file in self._memory.files(path)] if path in FOLDERS else [path]
        for each in doomed:
            self._memory.delete(each)
            self._seen.pop(each, None)
        return f"Successfully deleted {command.path}"

    def rename(self, command: Any) -> str:
        path = _file(command.old_path)
        self._memory.rename(path, _file(command.new_path))
        self._seen.pop(path, None)
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def _listing(self, folder: str) -> str:
        files = list(self._memory.files(folder))
        newest = sorted(files, key=lambda file: file["updated_at"], reverse=True)[:MAX_LISTED]
        rows = sorted(f"{ROOT}/{file['path']}\t{file['summary']}" for file in newest)
        shown = f"the newest {len(rows)} of {len(files)}" if len(rows) < len(files) else len(rows)
        listing = quote("memory", "\n".join(rows))
        return f"Files in {ROOT}/{folder}, with summaries ({shown}):\n{listing}\n{LAYOUT}"

    def _written(self, path: str, reply: Reply, success: str) -> str:
        # The model knows the new version only if its own write is all that changed.
        outcome, version = reply["outcome"], reply["version"]
        if outcome == "created" or (outcome == "updated" and version - 1 == self._seen.get(path)):
            self._seen[path] = version
        merged = ["It was merged with another writer's changes."] if outcome == "merged" else []
        notes = "\n".join([*merged, *reply["notes"]])
        return f"{success}\n{quote('memory', notes)}" if notes else success


def _relative(path: str) -> str:
    parts = path.removesuffix("/").split("/")
    if parts[:2] != ROOT.split("/") or {"", ".", ".."}.intersection(parts[2:]):
        raise ToolError(f"That is not a path in memory. {LAYOUT}")
    return "/".join(parts[2:])


def _file(path: str) -> str:
    if not (relative := _relative(path)):
        raise ToolError(f"That is a folder. {LAYOUT}")
    return relative
