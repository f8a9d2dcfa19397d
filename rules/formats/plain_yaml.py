"""YAML whose scalars are all read as text, so that `no`, `010` and `2027-01-04` stay as typed."""

import sys
from collections.abc import Hashable, Mapping
from typing import Any

import yaml

from rules.formats.errors import FormatError


class Loader(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.get_mark()
            raise yaml.MarkedYAMLError(problem="aliases are not supported", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f"“{key.value}” is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Escaped, a line break cannot be altered by an editor or end the front matter.
        style = None if text.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


Dumper.add_representer(str, Dumper.represent_text)


def load(text: str, *, first_line: int = 1) -> dict[str, Any]:
    try:
        data = yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise FormatError(
            f"Line {line} is not valid YAML: {error.problem}. "
            "Indent with spaces, and quote a value that holds “: ” or starts with a symbol."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise FormatError(
            "The YAML holds a control character or is nested too deeply. Retype it."
        ) from error
    if data and not isinstance(data, dict):
        raise FormatError("Expected lines of the form “name: value”.")
    return data or {}


def dump(data: Mapping[str, Any]) -> str:
    return yaml.dump(data, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=sys.maxsize)
