"""One instruction, with all that can be compared about it."""

import re
from dataclasses import dataclass
from functools import cached_property

from rules.checks.language.clauses import Clause
from rules.checks.language.force import Force
from rules.checks.language.normalising import LITERAL
from rules.checks.language.qualities import Qualities, qualities
from rules.checks.language.quantities import Quantity, numbered, quantities
from rules.checks.language.sentences import Sentence
from rules.checks.language.verbs import SPEAKING_VERBS
from rules.checks.language.vocabulary import PEOPLE, THE_ANSWER, Stems, content, stem_set
from rules.checks.language.words import load

ALTERNATIVE = re.compile(r",|/| (?:or|nor|and|such as|like|including|especially) ")
HEDGED = re.compile(
    r"\b(?:by default|generally|usually|normally|typically|sometimes|occasionally|otherwise|prefer"
    r"|exception|in (?:some|such|rare|these|that|this) (?:cases?|contexts?|situations?)"
    r"|as needed)\b|^(?:however|but|for (?:example|instance))\b|默认|例外"
)
ABSOLUTE = re.compile(r"\b(?:always|never|(?:no|any) circumstances|at all times)\b|始终|绝不")
ONLY = re.compile(
    r"(?<!not )\b(?:only|solely|exclusively|purely|alone|nothing (?:else|more)"
    r"|(?:entirely|strictly) on)\b"
)
NOT_PLAIN = re.compile(r"`[^`]*[^\w`][^`]*`|[:：]$|\[\[|\bwill be\b|^It should\b")
"""Code, a lead-in, a link, a forecast, or a subject that stands in another sentence."""
MOST_PLAIN_TERMS = 20
A_THING = re.compile(r"(?:the|your|this) (?!.*\b(?:user|customer|assistant|agent|model|tool)s?\b)")
PART = re.compile(
    r"\b(?:each|every|per|^no|(first|last|final|opening|closing|second|third)) "
    r"(sentence|paragraph|line|section|bullet|item|stanza|step|slide|entry)"
    r"|^(?:use |write |keep )?(sentence|paragraph|line|section)s (?=should|must|of|under)"
    r"|\b(?:the|an?|brief|short) (title|headline|subject line|introduction|conclusion)\b"
)
DETAILS = re.compile(r"(?:, with|:| with (?:an?|each)) .*")
SLOTS = {name: "|".join(patterns) for name, patterns in load("slots").items()}
SLOT = re.compile("|".join(f"({pattern})" for pattern in SLOTS.values()))
HOW = re.compile(r"(?P<thing>.*?) ?\b(?P<link>in|with|to|as|using) (?P<way>(?:\S+ ){0,4}\S+)")
MANY_WAYS = SPEAKING_VERBS | {"", "help", "include", "add"}
NOT_A_TOPIC = stem_set("avoid omit exclude refrain lead honestly raw tags length 回答 尽可能 使用")


@dataclass(frozen=True, eq=False)
class Directive:
    sentence: Sentence
    normalised: str
    """The whole sentence, of which this is one clause."""
    clause: Clause
    setting: Stems
    """What its heading, label and lead-in confine it to."""
    condition: Stems
    """Its own, and that of its lead-in."""
    doer: str
    """Who or what is bound, if it says."""
    action: str
    """The verb in its plain form. Every revealing verb is `reveal`."""
    verb: str
    """The stem of the verb, unless it only means to put something in the answer."""
    target: str
    """What is acted on."""

    @cached_property
    def force(self) -> Force:
        return self.clause.force

    @cached_property
    def is_negative(self) -> bool:
        return self.force in (Force.FORBID, Force.EXCUSE)

    # What it is about

    @cached_property
    def subject(self) -> Stems:
        return content(self.doer)

    @cached_property
    def terms(self) -> Stems:
        """Of its verb and its target."""
        return content(self.target) | ({self.verb} - {""})

    @cached_property
    def all_terms(self) -> Stems:
        return self.terms | self.subject

    @cached_property
    def objects(self) -> tuple[str, ...]:
        """The alternatives that its target lists, or else the one."""
        return tuple(filter(content, ALTERNATIVE.split(THE_ANSWER.sub(" ", self.target))))

    @cached_property
    def literals(self) -> tuple[str, ...]:
        """Its quotations."""
        return tuple(LITERAL.findall(self.clause.text))

    @cached_property
    def numbered(self) -> frozenset[str]:
        """What its sentence names by number, such as `tier 2`."""
        return numbered(self.normalised)

    @cached_property
    def part(self) -> str:
        """The part of the answer that it is confined to, such as `last sentence`."""
        part = PART.search(DETAILS.sub("", self.clause.text))
        return " ".join(filter(None, part.groups())) if part else ""

    # What it asks of that

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(quantities(self.clause.text))

    @cached_property
    def sets_a_size(self) -> bool:
        return any(quantity.is_size for quantity in self.quantities)

    @cached_property
    def qualities(self) -> frozenset[str]:
        return self._qualities.names

    @cached_property
    def bearer(self) -> Stems:
        """What is to have its qualities: the `summary` of `keep summaries short`."""
        return content(self._qualities.rest) - NOT_A_TOPIC - {self.verb}

    @cached_property
    def _qualities(self) -> Qualities:
        return qualities(self.clause.text)

    @cached_property
    def slot(self) -> tuple[str, str] | None:
        """A thing of which an answer has only one, such as `title`, and the value given to it."""
        if not (match := SLOT.search(self.clause.text)):
            return None
        return list(SLOTS)[(match.lastindex or 0) - 1], self.clause.text[match.end() :]

    @cached_property
    def manner(self) -> tuple[Stems, str, Stems] | None:
        """What is done, and how or where: `store timestamps`, `in`, `UTC`."""
        if not (match := HOW.fullmatch(self.target)) or self.action in MANY_WAYS:
            return None
        act, way = content(match["thing"]) | ({self.verb} - {""}), stem_set(match["way"])
        return (act, match["link"], way) if act and content(match["way"]) - PEOPLE else None

    # How it is worded

    @cached_property
    def is_hedged(self) -> bool:
        """`By default`, `however`: it is meant to give way, or to be given way to."""
        return bool(HEDGED.search(self.normalised))

    @cached_property
    def is_absolute(self) -> bool:
        return bool(ABSOLUTE.search(self.clause.text))

    @cached_property
    def is_exclusive(self) -> bool:
        return bool(ONLY.search(self.clause.text))

    @cached_property
    def is_plain(self) -> bool:
        """A short order or ban, with no condition, hedge or code in it."""
        return (
            self.force in (Force.REQUIRE, Force.FORBID)
            and not self.clause.is_statement
            and not (self.condition or self.is_hedged or NOT_PLAIN.search(self.sentence.text))
            and len(content(self.clause.text)) <= MOST_PLAIN_TERMS
        )

    @cached_property
    def is_about_content(self) -> bool:
        """A plain order to say or do something, or not to, and not one that sets a size."""
        return self.is_plain and bool(self.terms) and not self.sets_a_size

    @cached_property
    def describes_answer(self) -> bool:
        """Worded as `the brochure should`, and not as an order to do something."""
        return bool(A_THING.match(self.doer))
