"""The words that the checks know, and the stems by which they compare the rest."""

import re
from functools import lru_cache

from charter_client.keywords import terms

STEM_LENGTH = 6
"""Cut this short, `compare` meets `comparison` and `apology` meets `apologise`."""
WORD = re.compile(r"[^\W_]+")
HIRAGANA = re.compile("[\u3041-\u309f]+")

SYNONYMS = """
    cite citation reference source bibliography
    thank gratitude appreciation
    risk downside drawback disadvantage cons
    benefit advantage pros upside
    price cost fee
    statistics stats data figures numerical numbers
    example illustration
    context background
    opinion viewpoint
    define definition
    heading header subheading subtitle
    delete remove erase
    link url hyperlink
    bold boldface
    customer client
    verify verification authenticate
    picture image photo
    emoji emoticon
    solution solve remedy
    advice advise tip
    quote quotation
    italic italicize italicise
    history historical
    emotion feeling
    compare contrast
    future upcoming
    challenge difficulty obstacle
    dialogue conversation
    greeting salutation greet
    finance financial money monetary
    child children kid
    anecdote story
    reason why
    predict forecast
    warn caution
    salary pay wage compensation
    myth mythology
    quiz quizzes
    flavour flavor taste
    politics political
    magic fantasy
    section subsection
    woman women
"""


def _cut(text: str) -> list[str]:
    return [term[:STEM_LENGTH] for term in terms(text)]


CANONICAL = {stem: group[0] for group in map(_cut, SYNONYMS.splitlines()) for stem in group}


@lru_cache(maxsize=65_536)
def _word_stems(word: str) -> tuple[str, ...]:
    if word.isascii():
        return (word,) if word[0].isdigit() else tuple(CANONICAL.get(s, s) for s in _cut(word))
    # Hiragana mostly spells grammar, and a lone Han character says less than its pairs do.
    found = _cut(HIRAGANA.sub(" ", word))
    return tuple([term for term in found if len(term) > 1] or found)


def stems(text: str) -> list[str]:
    return [stem for word in WORD.findall(text.lower()) for stem in _word_stems(word)]


def stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(text: str) -> str:
    """A pattern for any of some comma-separated phrases, each of which may be a pattern."""
    phrases = sorted((phrase.strip() for phrase in text.split(",")), key=len, reverse=True)
    return "(?:" + "|".join(phrases) + ")"


TOPIC_VERBS = word_set(
    """address analyse analyze concentrate consist cover deal delve describe detail discuss
    emphasise emphasize examine explain explore focus highlight mention outline talk touch"""
)
REVEALING_VERBS = word_set("reveal disclose divulge leak expose share")
SPEAKING_VERBS = (
    TOPIC_VERBS
    | REVEALING_VERBS
    | word_set(
        """acknowledge convey express inform give list name note offer present propose provide
        recommend refer reference say show showcase specify state suggest tell stress elaborate"""
    )
)
USING_VERBS = word_set(
    "adopt apply be employ have keep maintain make rely remain stay use utilise utilize"
)
SAYING_VERBS = (
    SPEAKING_VERBS
    | USING_VERBS
    | word_set(
        """add appear bring contain feature go include incorporate insert integrate introduce
        involve accompany put support weave work write embed infuse allow allocate divide break
        separate evoke organise organize structure"""
    )
)
"""Verbs that only put something in the answer, so that any one may stand for another."""
VERBS = SAYING_VERBS | word_set(
    """accept act advise aim allow answer apologise apologize approve argue arrange ask assume base
    begin block bold book break call cancel cap capitalise capitalize change charge check choose
    cite close collect commit compare compose conclude confirm consider convert craft create decline
    define delete deliver demonstrate deny depict direct disable disclose display divide do draft
    edit enable enclose encourage end escalate execute fill finish follow format frame generate
    greet handle help identify illustrate indent inform install issue italicise italicize label lead
    let limit link log number open order organise organize output portray praise print process push
    quote read refuse reject remind remove repeat replace reply report request require respond
    restrict retry return reveal run save search send separate set sign sort sound speak spell split
    sprinkle start stick store structure summarise summarize target thank title transfer translate
    treat update validate verify wait warn wrap narrate promote evaluate assess
    append attach build calculate capture clarify compute conduct connect construct contact copy
    count criticise criticize design develop document draw engage establish evoke expand extend
    gather guide implement invent invite justify locate mark match mimic obtain perform pick place
    plan prepare preserve prioritise prioritize produce reflect render retain review rewrite select
    shorten simplify submit supply tailor take test track underline urge view
    assign attribute celebrate condense appeal employ persuade convince imagine
    recount narrow confine centre center"""
)
GENRES = any_of(
    """response, answer, reply, replies, output, text, content, piece, writing, message, e-?mail,
    letter, essay, story, article, post, blog, report, poem, speech, review, summary, description,
    narrative, document, paper, proposal, script, analysis, explanation, discussion, announcement,
    advertisement, ad, guide, presentation, plan, tweet, caption, copy, result, information,
    biography, recipe, itinerary, invitation, lesson, newsletter, brochure, memo, tutorial"""
)
THE_ANSWER = re.compile(
    rf"\b(?:the|your|this|all|every|each) (?:(?:entire|whole|overall|final|total|blog|cover) )?"
    rf"{GENRES}(?:'s|s)?\b|\b(?:reference|detail|section|explanation)s? (?:to|about|on|of)\b"
    r"|(?<=al )(?:reference|detail)s\b"
    r"|\b(?:the |an? )?(?:assistant|agent|model|ai|bot)(?= (?:should|must|may))"
)
"""A name for the answer as a whole or for whoever gives it, which says nothing of the topic."""
FILLER_ROOTS = (
    SAYING_VERBS - {"address", "name", "reference", "list", "work", "support", "introduce"}
) | word_set(
    """response answer reply respond output text content piece writing written given kept made told
    word term phrase keyword expression language always never ever not no nor must shall may might
    need ensure sure all every each other another both either whatsoever anywhere anything anybody
    anyone something everything throughout entire entirely whole completely fully strictly purely
    only solely exclusively directly explicitly clearly specific specifically particular certain
    related relating ensuring regarding concerning associated surrounding aspect factor element
    topic subject matter issue information kind type sort form point part least one once time key
    main important importance potential possible various several relevant own out up upon within
    like following exact exactly well very more most way instead allowed permitted required brief
    briefly detailed discussion description usage inclusion even nothing else alone yourself
    itself under over while through between does discusses focuses"""
)
FILLER = {
    form
    for root in FILLER_ROOTS
    for form in (root, f"{root}s", f"{root.rstrip('e')}ed", f"{root.rstrip('e')}ing")
}
"""Whole words, since by its stem `employment` would go with `employ`."""
GENERAL_HEADINGS = stem_set(
    """general global core basic main important critical note notes rule rules guideline guidance
    instruction principle policy requirement constraint style tone voice format formatting output
    response answer communication behavior behaviour personality persona role system prompt
    assistant agent overview introduction other misc additional safety security length language
    content writing reminder remember warning always never dos don ts do manner conduct etiquette
    approach identity goal mission purpose reply"""
)
"""A heading made of these words narrows nothing."""


def content(text: str) -> frozenset[str]:
    """The stems that say what a text is about."""
    words = WORD.findall(THE_ANSWER.sub(" ", text.lower()))
    return frozenset(stem for word in words if word not in FILLER for stem in _word_stems(word))


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 0


def likeness(a: frozenset[str], b: frozenset[str]) -> float:
    return share(a | b, a & b)
