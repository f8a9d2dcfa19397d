"""A rule as directives: its clauses, reduced to what can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from charter_client.catalogue import Rule
from rules.checks.language.clauses import Clause, Force, clauses, normalise, split_label
from rules.checks.language.qualities import qualities
from rules.checks.language.quantities import Quantity, numbered, quantities
from rules.checks.language.remembering import remembered
from rules.checks.language.sentences import Sentence, sentences
from rules.checks.language.vocabulary import (
    GENERAL_HEADINGS,
    REVEALING_VERBS,
    SAYING_VERBS,
    THE_ANSWER,
    VERBS,
    content,
    stem_set,
    stems,
)
from rules.formats.naming import heading_of

Stems = frozenset[str]

LITERAL = re.compile(r'"_(\w+)_"')
ALTERNATIVE = re.compile(r",|/| (?:or|nor|and|such as|like|including|especially) ")
PASSIVE = re.compile(
    r"(?:be|is|are) (?:\w+ly )?(\w+ed|written|given|made|told|shown|brought)\b|(appear)\b"
)
TOLD = re.compile(r"(?:^|\b(?:not|never|to|must|should|shall|may|can|will|always) )(?=(\w+))")
IN_THE_ANSWER = re.compile(r"(?:^| )in (?:the|your) \w+(?: \w+)?$")
HEDGED = re.compile(
    r"\b(?:by default|generally|usually|normally|typically|sometimes|occasionally|otherwise|prefer"
    r"|exception|in (?:some|such|rare|these|that|this) (?:cases?|contexts?|situations?)"
    r"|as needed)\b|^(?:however|but|for (?:example|instance))\b|默认|例外"
)
ABSOLUTE = re.compile(r"\b(?:always|never|no circumstances|at all times)\b|始终|绝不")
ONLY = re.compile(
    r"(?<!not )\b(?:only|solely|exclusively|purely|alone|nothing (?:else|more)"
    r"|(?:entirely|strictly) on)\b"
)
A_THING = re.compile(r"(?:the|your|this) (?!.*\b(?:user|customer|assistant|agent|model|tool)s?\b)")
PART = re.compile(
    r"\b(?:each|every|per|^no|(?P<place>first|last|final|opening|closing|second|third)) "
    r"(?P<unit>sentence|paragraph|line|section|bullet|item|stanza|step|slide|entry)"
    r"|^(?:use |write |keep )?(?P<plural>sentence|paragraph|line|section)s (?=should|must|of|under)"
    r"|\b(?:the|an?|brief|short) (?P<name>title|headline|subject line|introduction|conclusion)\b"
)
DETAILS = re.compile(r"(?:, with|:| with (?:an?|each)) .*")
SLOTS = {
    "opening": r"\b(?:start|begin|open|kick off)(?:s|ed)? (?:\S+ ){0,3}?with "
    r'|" at the (?:very )?(?:start|beginning)'
    r'|\b(?:start|begin|open)\b[^"]* (?:saying|stating|writing) (?=")'
    r"|\b(?:first|opening) (?:word|sentence|line|phrase).* (?:be|say|read):? ",
    "ending": r"\b(?:end|finish|conclude|close|sign(?:ed)? off|wrap up)(?:s|e?d)? "
    r"(?:\S+ ){0,3}?with "
    r'|" at the (?:very )?end'
    r'|\b(?:end|finish|conclude|close)\b[^"]* (?:saying|stating|writing) (?=")'
    r"|\b(?:last|final|closing|concluding) (?:word|sentence|line|phrase).* (?:be|say|read):? ",
    "title": r'\b(?:title[d]?|headline|subject line)\b[a-z ]*(?=")',
    "name": r'\b(?:be (?:called|named)|^(?:call|name) the \w+) (?=")',
    "greeting": r'" as (?:the|a|your) (?:salutation|greeting)'
    r'|\b(?:salutation|greeting) [a-z ]*(?=")',
    "setting": r"\bbe set (?:in|on|at|during) |^set the \w+ (?:in|on|at|during) |\btakes? place ",
    "point of view": r"\b(?:perspective|point of view|viewpoint) of ",
    "audience": r"\b(?:target|(?:aimed|targeted) at|(?:intended|suitable|appropriate) for"
    r"|audience (?:is|should be|consists of)) ",
    "genre": r"\b(?:(?:formatted|structured|written|presented)"
    r"|^(?:format|structure|write) (?:it|the \w+))"
    r" (?:as|in the (?:form|format|style) of) (?=an? )"
    r"|\b(?:in|follow) the (?:style|format|form) of "
    r"|\b(?:use|follow|in) an? (?=(?:\S+ ){1,2}format$)",
    "main character": r"\b(?:main character|protagonist|narrator) (?:should|must) be (?=an? )",
    "focus": r"\b(?:focus|cent(?:er|re)|revolve)\w* (?:\w+ly|only) (?:on|around) "
    r"|\b(?:should|must) (?:\w+ly )?(?:focus|cent(?:er|re)|revolve) (?:on|around) "
    r"|\b(?:main|primary|central) (?:focus|theme|topic)\b.* be ",
    "order": r"\b(?:sort|arrang|order|rank)(?:e|ed)? (?:\S+ ){0,3}?(?:by |(?=alphabetical))",
    "portrayal": r"\b(?:portray|depict)\w* .*?\bas ",
    "date format": r"(?=\b(?:dd|mm|yyyy)[/.-](?:dd|mm))",
    "stance": r"\bargue (?=for|against|in favou?r)",
}
"""Things of which an answer has only one, by the words that come before their value."""
SLOT = re.compile("|".join(f"({pattern})" for pattern in SLOTS.values()))
NEGATIVE_LEAD_IN = re.compile(r"\b(?:never|not|avoid|forbidden|prohibited)\b|禁止|不要")
EXAMPLES = re.compile(r"\b(?:examples?|e\.g|bad|wrong|incorrect|anti-?patterns?)\b")
NOT_A_TOPIC = stem_set("avoid omit exclude refrain lead honestly raw tags length 回答 尽可能 使用")
NOT_PLAIN = re.compile(r"`[^`]*[^\w`][^`]*`|[:：]$|\[\[|\bwill be\b|^It should\b")
EVERY_ANSWER = re.compile(
    r"\b(?:(?:all|every|each|your|keep) (?:answer|response|repl(?:y|ie))s?|at all times)\b"
)
DOCUMENT_TITLE = re.compile(r"(?i)\b(?:assistant|agent|(?:chat)?bot|system prompt)$")
PLAIN_TERMS = 20
CONDITIONAL = re.compile(r"(?i)\b(?:if|when|whenever|unless)\b|^(?:for|in) ")


@dataclass(frozen=True, slots=True, eq=False)
class Directive:
    sentence: str
    clause: Clause
    action: str
    """The verb in its plain form."""
    verb: str
    """The stem of the verb, unless it only means to put something in the answer."""
    subject: Stems
    terms: Stems
    """Everything that it is about, the verb included."""
    objects: tuple[str, ...]
    """The alternatives that it lists, or else its one object."""
    literals: tuple[str, ...]
    quantities: tuple[Quantity, ...]
    numbered: frozenset[str]
    qualities: Stems
    beside_qualities: Stems
    slot: str
    slot_value: str
    part: str
    """The part of the answer that it is confined to, such as each paragraph."""
    setting: Stems
    """What its heading, label and lead-in confine it to."""
    condition: Stems
    branch: str
    is_hedged: bool
    is_absolute: bool
    is_plain: bool
    """A short order or ban, with no condition, permission or code in it."""
    is_exclusive: bool
    describes_answer: bool
    """Worded as `the brochure should`, and not as an order to do something."""

    @property
    def force(self) -> Force:
        return self.clause.force

    @property
    def is_negative(self) -> bool:
        return self.clause.force in (Force.FORBID, Force.EXCUSE)


def directives(rule: Rule) -> tuple[Directive, ...]:
    return _directives(rule.body, rule.title)


@remembered
def _directives(body: str, title: str) -> tuple[Directive, ...]:
    # Only the first rule under a heading has it in its body.
    heading = heading_of(title)
    return tuple(found for each in sentences(body) for found in read(each, each.heading or heading))


def read(sentence: Sentence, heading: str = "") -> Iterator[Directive]:
    whole = normalise(sentence.text)
    label, text = split_label(whole)
    lead_in = normalise(sentence.lead_in) if sentence.lead_in else ""
    if text.endswith("?") or EXAMPLES.search(f"{heading.lower()} {label} {lead_in}"):
        return
    if NEGATIVE_LEAD_IN.search(lead_in) and not NEGATIVE_LEAD_IN.search(text):
        text, lead_in = f"do not {text}", lead_in if CONDITIONAL.search(lead_in) else ""
    heading = "" if DOCUMENT_TITLE.search(heading) else heading
    setting = content(f"{heading} {label} {lead_in}") - GENERAL_HEADINGS
    if CONDITIONAL.search(sentence.before):
        setting |= content(sentence.before)
    elif EVERY_ANSWER.search(text):
        setting = frozenset()
    inherited = lead_in if CONDITIONAL.search(lead_in) else ""
    inherited += label if CONDITIONAL.search(label) else ""
    for clause in clauses(text):
        if not clause.predicate.endswith("the following"):
            yield _directive(sentence, whole, clause, setting, inherited)


def _directive(
    sentence: Sentence, whole: str, clause: Clause, setting: Stems, inherited: str
) -> Directive:
    is_hedged = bool(HEDGED.search(whole))
    verb, subject, target = _roles(clause)
    named, beside = qualities(clause.text)
    slot = SLOT.search(clause.text)
    part = PART.search(DETAILS.sub("", clause.text))
    says = verb in SAYING_VERBS or not verb
    verb_stem = "" if says else "".join(stems(verb)[:1])
    return Directive(
        sentence=sentence.text,
        clause=clause,
        action="reveal" if verb in REVEALING_VERBS else verb,
        verb=verb_stem,
        subject=content(subject),
        terms=content(target) | ({verb_stem} - {""}),
        objects=tuple(filter(content, ALTERNATIVE.split(THE_ANSWER.sub(" ", target)))),
        literals=tuple(LITERAL.findall(clause.text)),
        quantities=tuple(quantities(clause.text)),
        numbered=numbered(whole),
        qualities=named,
        beside_qualities=content(beside) - NOT_A_TOPIC - {verb_stem} if named else frozenset(),
        slot=list(SLOTS)[slot.lastindex - 1] if slot and slot.lastindex else "",
        slot_value=clause.text[slot.end() :] if slot else "",
        part=" ".join(filter(None, part.groups())) if part else "",
        setting=setting,
        condition=_condition(f"{inherited} {clause.condition}"),
        branch=sentence.branch,
        is_hedged=is_hedged,
        is_absolute=bool(ABSOLUTE.search(clause.text)),
        is_plain=clause.force in (Force.REQUIRE, Force.FORBID)
        and not (inherited or clause.condition or is_hedged or NOT_PLAIN.search(sentence.text))
        and len(content(clause.text)) <= PLAIN_TERMS,
        describes_answer=bool(A_THING.match(subject)),
        is_exclusive=bool(ONLY.search(clause.text)),
    )


def _condition(text: str) -> Stems:
    return stem_set(text) - stem_set("whenever only") or frozenset(text.split())


def _roles(clause: Clause) -> tuple[str, str, str]:
    """The verb in its plain form, who or what is bound, and what is acted on."""
    if passive := PASSIVE.match(clause.predicate):
        rest = clause.predicate[passive.end() :]
        verb = _plain(passive[1] or passive[2])
        if verb or not content(clause.subject):
            return verb, "", f"{clause.subject} {rest}"
    if clause.subject and IN_THE_ANSWER.fullmatch(clause.predicate):
        return "appear", "", clause.subject
    word, _, rest = clause.predicate.replace(":", "").partition(" ")
    rest = re.sub(r"^or \w+ ", "", rest)
    if word == "make" and rest.startswith("up "):
        return "invent", clause.subject, rest
    if verb := _plain(word):
        return verb, clause.subject, rest
    if word.isascii() and word.isalpha() and content(word) and word in TOLD.findall(clause.text):
        return word, clause.subject, rest
    return "", clause.subject, clause.predicate


def _plain(word: str) -> str:
    """The known verb of which this is a form."""
    root = re.sub(r"(?:ing|ed)$", "", word)
    forms = (word, root, f"{root}e", root[:-1]) if root != word else (word,)
    irregular = {
        "written": "write",
        "given": "give",
        "made": "make",
        "told": "tell",
        "shown": "show",
        "brought": "bring",
    }
    return irregular.get(word) or next((form for form in forms if form in VERBS), "")
