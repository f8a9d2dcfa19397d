"""The texts that stand for each scenario and L3 rule when a message is matched."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from charter_client.catalogue import Catalogue, Rule

FULL_SENTENCE = 100
"""A sentence of a rule counts as much as an example from this many bytes up."""
TEXT = ("rule", "case")
STATED_EVIDENCE = 3
"""An example or a description says as much about what is in scope as this many sentences."""
MARKUP = re.compile(
    r"</?[!\w][^<>\n]{0,200}>|\{#[^{}\n]{0,200}\}|\]\([^()\s]{0,500}\)|\[\^\w+\]"
    r"|[`~]{3}\w*|[][*#|]"
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n")


@dataclass(frozen=True)
class Passage:
    target: int
    text: str
    kind: str
    """`example`; `quotation`, an example that a rule holds too; `description`; `rule`, a sentence
    of a rule; or `case`, text of a P3 rule."""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("rule", "description")

    @cached_property
    def weight(self) -> float:
        if self.kind not in TEXT:
            return 1
        return min(1, len(self.text.encode(errors="replace")) / FULL_SENTENCE)


def targets_of(catalogue: Catalogue) -> tuple[list[tuple[str, str]], list[Passage]]:
    """Each target as (`scenario` or `rule`, key), in the order of the text, and their passages."""
    specs: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in catalogue.rules:
        # A worked case says what its scenario is about, though it is not loaded with it.
        if rule.layer == "L2" or (rule.layer == "L3" and not (rule.triggers or rule.examples)):
            specs[rule.scenario].append(rule)
    targets: list[tuple[str, str]] = []
    passages: list[Passage] = []

    def add(name: tuple[str, str], examples: Sequence[str], about: str, rules: list[Rule]) -> None:
        whole = "\n\n".join(rule.body for rule in rules)
        # A quotation cannot be held out, since the answer to it stays behind in the rule.
        found = [(text, "quotation" if text in whole else "example") for text in examples]
        found.append((about, "description"))
        for rule in rules:
            sentences = _sentences(rule.body)
            if rule.priority == "P3-EX":
                # A case is also one scene, which its sentences do not show apart.
                found += [(text, "case") for text in (*sentences, " ".join(sentences))]
            else:
                found += [(text, "rule") for text in sentences]
        passages.extend(Passage(len(targets), text, kind) for text, kind in found if text.strip())
        targets.append(name)

    place = {key: number for number, key in enumerate(specs)}
    for scenario in sorted(catalogue.scenarios, key=lambda found: place.get(found.key, 0)):
        # A surface or a source type is not entered by talking about it, unless examples say so.
        if scenario.examples or not (scenario.entry_points or scenario.sources):
            about = scenario.description or re.sub("[-_]", " ", scenario.key)
            add(("scenario", scenario.key), scenario.examples, about, specs[scenario.key])
    for rule in catalogue.rules:
        if rule.layer == "L3" and rule.examples:
            add(("rule", rule.key), rule.examples, "", [rule])
    return targets, passages


def _sentences(text: str) -> list[str]:
    """A sentence is nearer a message in length and form than a paragraph is."""
    parts = (part.strip() for part in SENTENCE_END.split(MARKUP.sub(" ", text)))
    return [part for part in parts if any(map(str.isalpha, part))]


def share_from_text(passages: Sequence[Passage]) -> float:
    """How far the targets are known by their own rules, and not by what authors said of them."""
    stated = sum(passage.kind in ("example", "description") for passage in passages)
    text = sum(passage.weight for passage in passages) - stated
    return text / (text + STATED_EVIDENCE * stated or 1)
