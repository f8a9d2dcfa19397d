"""YAML whose scalars are all read as text, so that `no`, `010` and `2027-01-04` stay as typed."""

import sys
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

import yaml

from rules.formats.errors import FormatError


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
        events = yaml.parse(text, yaml.CBaseLoader)
        documents = [_value(event, events) for event in events if isinstance(event, yaml.NodeEvent)]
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
    data, *others = [document for document in documents if document] or [{}]
    if others or not isinstance(data, dict):
        raise FormatError("Expected lines of the form “name: value”, with no --- between them.")
    return data


def _value(first: Any, events: Iterator[Any]) -> Any:
    """Built here, as libyaml's composer expands aliases and can overflow the stack."""
    if isinstance(first, yaml.ScalarEvent):
        return first.value
    if isinstance(first, yaml.AliasEvent):
        raise _invalid("aliases are not supported", first)
    inside = takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)
    if isinstance(first, yaml.SequenceStartEvent):
        return [_value(event, events) for event in inside]
    mapping = {}
    for key in inside:
        if not isinstance(key, yaml.ScalarEvent):
            raise _invalid("a name must be plain text", key)
        if key.value in mapping:
            raise _invalid(f"“{key.value}” is given twice", key)
        mapping[key.value] = _value(next(events), events)
    return mapping


def _invalid(problem: str, event: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def dump(data: Mapping[str, Any]) -> str:
    return yaml.dump(data, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=sys.maxsize)
