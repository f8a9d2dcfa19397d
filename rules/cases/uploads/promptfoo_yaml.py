"""YAML as promptfoo's users write it: with anchors, and with `no` and `010` left as text."""

import json
import re
from functools import cache
from typing import Any

import yaml

from rules.cases.uploads.objects import json_object
from rules.formats.errors import FormatError

MAX_CHARS = 1_000_000
MAX_EXPANDED_CHARS = 5_000_000


class Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                problem = f"“{key.value}” is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return node


for tag, pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?(?:0|[1-9][0-9]{0,9})\.[0-9]{0,5}[1-9]",
    "null": "null|~|",
    "merge": "<<",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(rf"(?:{pattern})\Z"), None)


def load(text: str) -> Any:
    """The document as JSON values that a database can store."""
    if len(text) > MAX_CHARS:
        raise FormatError(f"A YAML file holds {MAX_CHARS:,} characters at most. Divide it.")
    try:
        loader = Loader(text)
        root = loader.get_single_node()
        if root and _expanded_size(root) > MAX_EXPANDED_CHARS:
            raise FormatError(
                f"Its aliases expand to more than {MAX_EXPANDED_CHARS:,} characters. Use fewer."
            )
        as_json = json.dumps({"document": root and loader.construct_document(root)})
    except FormatError:
        raise
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise FormatError(f"Line {line} is not valid YAML: {error.problem}.") from error
    except RecursionError as error:
        raise FormatError("The YAML is nested too deeply, or an alias holds itself.") from error
    except (yaml.YAMLError, TypeError, ValueError, LookupError, AttributeError) as error:
        # PyYAML's constructors raise built-in errors for a value that does not fit its tag.
        raise FormatError("The YAML holds a control character or a “!!” tag. Remove it.") from error
    return json_object(as_json, "The YAML")["document"]


def _expanded_size(root: yaml.Node) -> int:
    """Measured on the graph, where an alias is one more edge and so costs nothing to count."""

    @cache
    def size(node: yaml.Node) -> int:
        if isinstance(node, yaml.MappingNode):
            return 1 + sum(size(key) + size(value) for key, value in node.value)
        if isinstance(node, yaml.SequenceNode):
            return 1 + sum(map(size, node.value))
        return 1 + len(node.value)

    return size(root)
