"""A sentence in the one spelling that the patterns expect."""

import re

from rules.checks.language.verbs import VERB_AND_OBJECT, VERBS

STRAIGHT = str.maketrans("“”„«»「」‘’，：；", '"' * 7 + "'',:;")
MARKUP = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|\[\^\w+\]|\]\([^()\s]*\)|[\[\]]|\{#[^{}]*\}")
QUOTED = re.compile(r"""\"[^"]+"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))+'(?!\w)|(?P<code>`[^`]+`)""")
LITERAL = re.compile(r'"_(\w+)_"')
"""A quotation, once it is normalised."""
BRACKETS = re.compile(r" ?\((?!\d+\)|unless|except|if )[^()]*\)")
"""A remark in brackets, unless it is a figure or a condition."""

BANNED_LIST = re.compile(r"(?:forbidden|banned|prohibited) \w+: |\w+ to avoid: ")
FIELD = re.compile(
    r"(?P<name>(?:output |response )?(?:tone|style|format|language|length|keywords"
    r"|word (?:count|limit))): (?P<value>.+)"
)
ORDER_OPENINGS = VERBS | {"never", "avoid", "always", "no", "the", "you", "your"}
LABEL = re.compile(
    r"((?:(?!\b(?:must|should|not|never|avoid|use|include|following)\b)[^:,\"]){1,45}): ?(?=\D)"
)


def normalise(sentence: str) -> str:
    """Lower case without markup. A quotation becomes one word, so no pattern matches inside it."""
    text = QUOTED.sub(_as_one_word, MARKUP.sub("", sentence.translate(STRAIGHT).lower()))
    text = re.sub(r"\bcan(?:not|'t)\b", "can not", text).replace("won't", "will not")
    return BRACKETS.sub("", text.replace("n't", " not")).rstrip(".!:。！ ")


def _as_one_word(match: re.Match[str]) -> str:
    words = re.findall(r"[^\W_]+", match[0])
    if match["code"]:
        # A leading digit keeps a dotted name from being stemmed, or matched by its parts.
        return f"0{''.join(words)}" if len(words) > 1 else f"_{''.join(words)}_"
    comma = "," if match[0][-2] == "," else ""
    return f'"_{"_".join(words)}_"{comma}'


def split_label(text: str) -> tuple[str, str]:
    """The label of `refunds: ask first`, and the rest. `Tone: formal` becomes an order."""
    if banned := BANNED_LIST.match(text):
        return "", f"do not use {text[banned.end() :]}"
    field = FIELD.fullmatch(text)
    if field and field["value"].partition(" ")[0] not in ORDER_OPENINGS:
        return "", f"use {field['name']} {field['value']}"
    label = LABEL.match(text)
    if label and not VERB_AND_OBJECT.match(text):
        return label[1], text[label.end() :]
    return "", text


def after(pattern: re.Pattern[str], text: str) -> str:
    """The text less its opening, if the pattern matches that."""
    match = pattern.match(text)
    return text[match.end() :] if match else text
