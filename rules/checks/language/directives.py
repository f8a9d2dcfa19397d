"""The directives of a rule, each read with the heading and lead-in that it stands under."""

import re
from collections.abc import Iterator

from charter_client.catalogue import Rule
from rules.checks.language.clauses import Clause, clauses
from rules.checks.language.directive import Directive
from rules.checks.language.normalising import normalise, split_label
from rules.checks.language.remembering import remembered
from rules.checks.language.sentences import Sentence, sentences
from rules.checks.language.verbs import REVEALING_VERBS, SAYING_VERBS, plain_form
from rules.checks.language.vocabulary import TOPICS, Stems, content, stem_set, stems
from rules.formats.naming import heading_of

EXAMPLES = re.compile(r"\b(?:examples?|e\.g|bad|wrong|incorrect|anti-?patterns?)\b")
CAPTION = re.compile(r"\S+ \S+:")
"""`Change cabin:` names what follows, and orders nothing."""
PLAIN_SENTENCE = re.compile(r"[^`]*\.")
NEGATIVE = re.compile(r"\b(?:never|not|avoid|forbidden|prohibited)\b|禁止|不要")
CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when|whenever|unless|decide whether|depending on)\b|^(?:for|in) "
)
DOCUMENT_TITLE = re.compile(r"(?i)\b(?:assistant|agent|(?:chat)?bot|system prompt)$")
GENERAL_HEADINGS = stem_set(TOPICS["general_headings"])
EVERY_ANSWER = re.compile(
    r"\b(?:(?:all|every|each|your|keep) (?:answer|response|repl(?:y|ie))s?|at all times)\b"
)
CONJUNCTIONS = stem_set("whenever only")
PASSIVE = re.compile(
    r"(?:be|is|are) (?:\w+ly )?(\w+ed|written|given|made|told|shown|brought)\b|(appear)\b"
)
IN_THE_ANSWER = re.compile(r"(?:^| )in (?:the|your) \w+(?: \w+)?$")
IN_A_VERBS_PLACE = re.compile(
    r"(?:^|\b(?:not|never|to|must|should|shall|may|can|will|always) )(?=([a-z]+)\b)"
)


def directives(rule: Rule) -> tuple[Directive, ...]:
    return _directives(rule.body, rule.title)


@remembered
def _directives(body: str, title: str) -> tuple[Directive, ...]:
    # Only the first rule under a heading has it in its body.
    heading = heading_of(title)
    return tuple(found for s in sentences(body) for found in _read(s, s.heading or heading))


def _read(sentence: Sentence, heading: str) -> Iterator[Directive]:
    normalised = normalise(sentence.text)
    label, text = split_label(normalised)
    lead_in = normalise(sentence.lead_in) if sentence.lead_in else ""
    if text.endswith("?") or EXAMPLES.search(f"{heading.lower()} {label} {lead_in}"):
        return
    if CAPTION.fullmatch(sentence.text):
        return
    if NEGATIVE.search(lead_in) and not NEGATIVE.search(text):
        # An item under `Never do these:` is a ban.
        text, lead_in = f"do not {text}", lead_in if CONDITIONAL.search(lead_in) else ""
    heading = "" if DOCUMENT_TITLE.search(heading) else heading
    setting = _setting(f"{heading} {label} {lead_in}", sentence.before, text)
    inherited = " ".join(filter(CONDITIONAL.search, (lead_in, label)))
    for clause in clauses(text):
        is_fragment = clause.is_statement and not PLAIN_SENTENCE.fullmatch(sentence.text)
        if is_fragment or clause.predicate.endswith("the following"):
            continue
        doer, verb, target = _roles(clause)
        yield Directive(
            sentence,
            normalised,
            clause,
            setting=setting,
            condition=_condition(f"{inherited} {clause.condition}"),
            doer=doer,
            action="reveal" if verb in REVEALING_VERBS else verb,
            verb="" if verb in SAYING_VERBS else "".join(stems(verb)[:1]),
            target=target,
        )


def _setting(above: str, previous_sentence: str, text: str) -> Stems:
    setting = content(above) - GENERAL_HEADINGS
    if CONDITIONAL.search(previous_sentence):
        return setting | content(previous_sentence)
    return frozenset() if EVERY_ANSWER.search(text) else setting


def _condition(text: str) -> Stems:
    """A condition made only of small words, such as `if so`, is still one."""
    return stem_set(text) - CONJUNCTIONS or frozenset(text.split())


def _roles(clause: Clause) -> tuple[str, str, str]:
    """Who or what is bound, the verb in its plain form, and what is acted on."""
    subject, predicate = clause.subject, clause.predicate
    if passive := PASSIVE.match(predicate):
        verb = plain_form(passive[1] or passive[2])
        if verb or not content(subject):
            return "", verb, f"{subject} {predicate[passive.end() :]}"
    if subject and IN_THE_ANSWER.fullmatch(predicate):
        return "", "appear", subject
    word, _, rest = predicate.replace(":", "").partition(" ")
    rest = re.sub(r"^or \w+ ", "", rest)
    if word == "make" and rest.startswith("up "):
        return subject, "invent", rest
    if verb := plain_form(word):
        return subject, verb, rest
    if content(word) and word in IN_A_VERBS_PLACE.findall(clause.text):
        return subject, word, rest
    return subject, "", predicate
