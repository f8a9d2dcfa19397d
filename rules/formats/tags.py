"""Priority tags in a prompt's text."""

import re
from dataclasses import replace

from charter_client.catalogue import PRIORITIES, Rule
from charter_client.render import BLOCK_MARKER, rule_text

_NAMES = "|".join(name.replace("-", "[-‐‑–_ ]?") for name in PRIORITIES)
_LINK_TARGET = r"\((?:https?:|[#./])"
TAG = re.compile(
    rf"[\s>\u200b\ufeff]*+(?:(?:#{{1,6}}|[-*+•]|\d{{1,9}}[.)])\s*)?[*_`]{{0,3}}\\?"
    rf"[\[［【]\s*(?P<name>(?a:{_NAMES}))\s*\\?[\]］】](?!{_LINK_TARGET})",
    re.IGNORECASE,
)
"""A tag as people type it: in any case, in bold, with stray spaces or full-width brackets."""

_BY_INITIALS = {name[:2]: name for name in PRIORITIES}


def tagged_priority(line: str) -> str:
    match = TAG.match(line)
    return _BY_INITIALS[match["name"][:2].upper()] if match else ""


def lift_tag(rule: Rule) -> Rule:
    """Take the tag out of the body, if rendering would put it back exactly as it was typed."""
    marker = BLOCK_MARKER.match(rule.body)
    start = marker.end() if marker else 0
    tag = f"[{rule.priority}]"
    if not rule.body.startswith(tag, start):
        return rule
    after = rule.body[start + len(tag) :]
    words = after.lstrip()
    lifted = replace(rule, body=rule.body[:start] + words, tag_gap=after.removesuffix(words))
    return lifted if words and rule_text(lifted) == rule.body else rule
