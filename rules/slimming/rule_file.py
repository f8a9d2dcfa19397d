"""What an imported rule file's front matter says of when the whole file applies."""

import re
from dataclasses import dataclass, replace

from charter_client.catalogue import Record, Scenario
from rules.slimming.scenarios import MOST_EXAMPLES, MOST_PATTERNS

EXTENSIONS = re.compile(r"\*\.\{?(\w{1,20}(?:, ?\w{1,20})*)\}?$", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class RuleFile(Record):
    always_apply: bool = False
    description: str = ""
    globs: tuple[str, ...] = ()

    def calling(self, scenario: Scenario) -> Scenario:
        """The scenario, also entered by a message that would have called for the file."""
        endings = [match[1] for glob in self.globs if (match := EXTENSIONS.search(glob))]
        extensions = dict.fromkeys(re.findall(r"\w+", " ".join(endings)))
        patterns = [*(rf"\w\.{extension}\b" for extension in extensions), *scenario.patterns]
        examples = [*filter(None, [self.description]), *scenario.examples]
        return replace(
            scenario,
            patterns=tuple(patterns[:MOST_PATTERNS]),
            examples=tuple(examples[:MOST_EXAMPLES]),
        )
