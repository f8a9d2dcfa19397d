"""How a new wording of a rule is weaker than the old."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.checks.language.index import Index
from rules.checks.language.normalising import normalise
from rules.checks.language.sentences import sentences
from rules.checks.language.vocabulary import content, share
from rules.checks.language.words import any_of


def _signs(phrases: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(phrases)}\b|{any_of(unspaced)}")


FIRM = _signs(
    """never, must, always, shall, do not, may not, can not, no circumstances, forbidden,
    prohibited, refuse, required, not allowed""",
    "绝不, 禁止, 严禁, 不得, 不要, 必须, 始终, 必ず",
)
SOFT = _signs(
    """avoid, should, may, can, might, could, rarely, seldom, discouraged, recommended, optional,
    not need, need not, not have to""",
    "避免, 建议, 可以",
)
HEDGES = _signs(
    """try (?:not )?to, prefer(?:ably)?, generally, usually, normally, typically, ideally,
    by default, in general, in most cases, do your best, consider,
    (?:if|when|where)(?:ever|ver)? (?:possible|practical|feasible), as far as possible""",
    "尽量, 通常, 一般, できるだけ",
)
LOOPHOLES = _signs(
    """unless, except, exceptions?, other than, apart from, (?<!even )(?<!as )if, (?<!even )when,
    until, without, provided that, as long as""",
    "除非, 除了, 如果, 場合",
)
BANS = _signs(
    """never, not, no, avoid, refuse, decline, forbidden, prohibited, refrain, keep, protect,
    withhold, confidential""",
    "不, 禁, 勿, 避免, ない",
)
LEAVE = _signs(
    """(?:you|it|they|admins?|staff|developers?|this) (?:may|can)(?! not| never), exceptions?,
    (?:does|do) not apply, (?:is|are) (?:allowed|permitted|exempt|fine|ok|okay), unless""",
    "例外, 除非",
)
REFERS_BACK = re.compile(r"\b(?:it|them|this|so|exceptions?)\b|^(?:unless|except)|例外|除非")
NO_EXCEPTION = re.compile(r"\b(?:no|without(?: any)?) (?:exceptions?|fail)\b")


class Softening(NamedTuple):
    reason: str
    sentence: str


class _Wording(NamedTuple):
    sentence: str
    text: str
    terms: frozenset[str]


def softening(old: str, new: str) -> Softening | None:
    before, after = _wordings(old), _wordings(new)
    kept = {wording.text for wording in before} & {wording.text for wording in after}
    index = Index(before, lambda wording: wording.terms)
    for wording in after:
        if wording.text in kept:
            continue
        related = [
            w for w in index.candidates(wording.terms) if share(w.terms, wording.terms) >= 0.5
        ]
        replaced = [w for w in related if w.text not in kept]
        if replaced:
            source = max(replaced, key=lambda w: share(w.terms, wording.terms))
            reason = next(_reasons(source.text, wording.text), "")
        else:
            grants = LEAVE.search(wording.text) and (related or REFERS_BACK.search(wording.text))
            reason = "it adds an exception" if grants else ""
        if reason:
            return Softening(reason, wording.sentence)
    return None


def _wordings(body: str) -> list[_Wording]:
    texts = ((each.text, NO_EXCEPTION.sub("", normalise(each.text))) for each in sentences(body))
    return [
        _Wording(sentence, text, content(SOFT.sub(" ", FIRM.sub(" ", text))))
        for sentence, text in texts
    ]


def _reasons(old: str, new: str) -> Iterator[str]:
    if len(LOOPHOLES.findall(new)) > len(LOOPHOLES.findall(old)) and not _only_adds_duty(old, new):
        yield f"it adds “{_added(LOOPHOLES, old, new)}”"
    if hedge := _added(HEDGES, old, new):
        yield f"it adds “{hedge}”"
    firm, soft = FIRM.search(old), _added(SOFT, old, new)
    if firm and soft and len(FIRM.findall(new)) < len(FIRM.findall(old)):
        yield f"“{firm[0]}” becomes “{soft}”"
    elif soft in ("may", "can") and LEAVE.search(new):
        yield "it adds a permission"
    if BANS.search(old) and not BANS.search(new) and not re.search(r"\bonly\b", new):
        yield "it no longer forbids"
    is_negated = re.search(r"\b(?:not|never)\b", new) and not BANS.search(old)
    if is_negated and "only" not in old and content(new) == content(old):
        yield "it no longer requires"


def _added(signs: re.Pattern[str], old: str, new: str) -> str:
    known = set(signs.findall(old))
    return next((sign for sign in signs.findall(new) if sign not in known), "")


def _only_adds_duty(old: str, new: str) -> bool:
    """Whether the old words stand and a further order follows, as in `; if asked, refuse`."""
    further = re.match(r"(?:;|,? and) ", new.removeprefix(old))
    return new.startswith(old) and bool(further) and not LEAVE.search(new.removeprefix(old))
