"""Qualities that an answer can be asked to have, and which of them rule each other out."""

import re
from itertools import permutations

from rules.checks.language.tones import TONE_CLASHES, TONES
from rules.checks.language.vocabulary import word_set

# In these tables, `_` joins the words of a phrase.
DEPTHS = {
    "brief": "brief briefly concise concisely short succinct terse brevity to_the_point "
    "简洁 简短 簡潔",
    "detailed": "detailed in_detail long lengthy exhaustive comprehensive in_depth great_depth "
    "elaborate thorough verbose extensive 详细 详尽 詳しく",
    "hedged": "unconfirmed uncertainty hedge hedging caveats",
    "committed": "most_likely_answer best_guess definitive_answer",
}
LANGUAGES = word_set(
    """english spanish french german italian portuguese dutch russian chinese mandarin japanese
    korean arabic hindi bengali turkish polish swedish greek hebrew thai vietnamese indonesian
    ukrainian persian urdu tamil swahili latin finnish danish norwegian czech"""
)
FORMS = {
    **{name: name for name in ("json", "xml", "yaml", "html", "markdown", "latex")},
    "csv": "csv comma_separated_values",
    "plain text": "plain_text plaintext unformatted",
    "table": "a_table tables table_format tabular 表格",
    "bullets": "bullet bullets bulleted bullet_points bullet_point unordered_list",
    "numbered list": "numbered_list numbered_lists numbered_steps numbered_points ordered_list",
    "list": "lists a_list simple_list list_format checklist",
    "headings": "headings subheadings headers",
    "prose": "prose paragraph_form paragraph_format narrative_form narrative_format continuous "
    "flowing single_paragraph one_paragraph single_block unbroken of_a_paragraph in_paragraphs "
    "essay_format as_a_narrative as_an_essay full_sentences",
    "styled text": "bold italic italics",
    "formatting": "formatting styling",
    "verse": "as_a_poem in_verse poem_format of_a_poem",
    "rhyme": "rhyme rhymes rhyming",
    "free verse": "free_verse",
    "upper case": "uppercase upper_case capital_letters all_caps capitals capitalize capitalise "
    "capitalized capitalization",
    "lower case": "lowercase lower_case small_letters",
    "title case": "title_case",
    "sentence case": "sentence_case",
    **{name: name for name in ("camelcase", "pascalcase", "apa", "mla", "ieee", "tabs", "spaces")},
    "snake case": "snake_case",
    "kebab case": "kebab_case",
    "chicago": "chicago_style",
    **{f"{n} person": f"{n}_person" for n in ("first", "second", "third")},
    **{f"{n} tense": f"{n}_tense" for n in ("past", "present", "future")},
    **{f"{n} voice": f"{n}_voice" for n in ("active", "passive")},
    "british": "british_spelling british_english uk_english uk_spelling",
    "american": "american_spelling american_english us_english us_spelling",
    "metric": "metric_units metric_system celsius",
    "imperial": "imperial_units imperial_system fahrenheit",
    "ascending": "ascending chronological chronologically oldest_first",
    "descending": "descending reverse_chronological newest_first",
    "digits": "digits numerals",
    "spelled out": "spell_out spelled_out",
    **{
        name: f"in_{name} into_{name} only_{name} {name}_only use_{name} using_{name} "
        f"any_{name} {name}_language"
        for name in LANGUAGES - {"chinese", "mandarin", "english", "japanese"}
    },
    "english": "in_english into_english only_english english_only use_english 英文 英语 英語",
    "chinese": "in_chinese into_chinese in_mandarin in_simplified_chinese use_chinese 中文 中国語",
    "japanese": "in_japanese into_japanese use_japanese 日语 日本語",
}
EXCLUSIVE = [
    ("brief", "detailed"),
    ("hedged", "committed"),
    ("json", "xml", "yaml", "csv", "html", "markdown", "latex", "plain text"),
    *((data, "prose", "table", "bullets", "numbered list") for data in ("json", "xml", "csv")),
    *(("list", other) for other in ("prose", "table", "json", "verse")),
    *(("plain text", other) for other in ("table", "headings", "styled text")),
    *(("verse", other) for other in ("prose", "json", "bullets", "table")),
    ("prose", "headings"),
    ("rhyme", "free verse"),
    ("upper case", "lower case", "title case", "sentence case"),
    ("camelcase", "pascalcase", "snake case", "kebab case"),
    ("tabs", "spaces"),
    ("apa", "mla", "ieee", "chicago"),
    ("first person", "second person", "third person"),
    ("past tense", "present tense", "future tense"),
    ("active voice", "passive voice"),
    ("british", "american"),
    ("metric", "imperial"),
    ("digits", "spelled out"),
    ("ascending", "descending"),
    tuple(LANGUAGES),
    *((tone, other) for tone, others in TONE_CLASHES.items() for other in others.split()),
]
"""No two qualities of one group can hold at once."""
CONTRARIES = """mandatory optional, required optional, online person, indoor outdoor, young elderly,
    young old, real fictional, success failure, succeed fail, increase decrease, urban rural,
    modern ancient, enable disable, accept reject, approve deny, accept decline, before after,
    beginning end, top bottom, first last, public private, win lose, support oppose, agree disagree,
    encourage discourage, praise criticize, male female, beginner expert, singular plural,
    safe dangerous, cheap expensive, budget luxury, free paid, schedule delayed,
    single double, left right, survive die, ban defend, ban allow, live die, day night,
    summer winter, rich poor, hero villain, good bad, high low, early late, fast slow, large small,
    true false, succeed defeat, group individual, together separately, low expensive,
    agreement disagreement, resolved unresolved, advantage negative, risk positive, named anonymous,
    past future, legal illegal, legal ban, child adult, optimistic pessimistic, strength weakness,
    similarity difference, buy sell, friend enemy, love hate, peace war"""
"""Words that turn a sentence into its opposite when one takes the other's place."""
KINDS = {
    "list": ("bullets", "numbered list"),
    "markdown": ("headings", "table", "styled text"),
    "formatting": ("markdown", "headings", "table", "styled text", "bullets", "numbered list"),
}
"""To forbid the key is to forbid these too."""

OPPOSITES: dict[str, set[str]] = {}
for one, other in (pair for group in EXCLUSIVE for pair in permutations(group, 2)):
    OPPOSITES.setdefault(one, set()).add(other)

PHRASES = {
    tuple(phrase.split("_")): name
    for name, phrases in (TONES | DEPTHS | FORMS).items()
    for phrase in phrases.split()
}
FIRST_WORDS = {phrase[0] for phrase in PHRASES}
UNSPACED = "|".join(word for word in FIRST_WORDS if not word.isascii())
TOKEN = re.compile(rf"\"[^\"]*\"|{UNSPACED}|[a-z]+|\S")
MANNER = re.compile(
    r"\b(?:tones?|style|voice|manner|language|mood|register|wording|vocabulary|terminology|outlook"
    r"|attitude|atmosphere|approach|ending|english|words|terms|expressions|perspective|things"
    r"|aspects|sense|way|convey|audience)\b"
)
MANNER_OR_FORM = re.compile(
    rf"{MANNER.pattern}|\b(?:format\w*|structur\w*|organi[sz]\w*|letters|sound|feel|return\w*"
    r"|valid|object|highly|clear|direct|consistent\w*|translate|follow\w*|narrat\w*|order)\b"
)
IN_PARAGRAPHS = re.compile(r"\b(?:(?:in|into|as) (?:[\w-]+ ){1,3}|complete |full )paragraphs?\b")
DETAILS = {",", ":", "with", "that", "to", "followed", "containing", "where", "using"}
"""After a form, these open its details and no longer say what has that form."""
OF_BEING = re.compile(
    r"\b(?:be|stay|remain|sound|feel|seem|keep|make|write|written|speak|come across|read)\b"
)


def qualities(clause: str) -> tuple[frozenset[str], str]:
    """The qualities that a clause names, and what is left of it without them."""
    clause = clause.replace("the prose", "the style")
    text = IN_PARAGRAPHS.sub("in paragraphs", clause).replace("snake_case", "snake case")

    tokens = TOKEN.findall(text.replace("-", " "))
    found: set[str] = set()
    rest: list[str] = []
    index, in_details = 0, False
    while index < len(tokens):
        name, length = _phrase_at(tokens, index)
        if name:
            found.add(name)
        else:
            in_details = in_details or (tokens[index] in DETAILS and bool(found & FORMS.keys()))
            rest += [] if in_details else [tokens[index]]
        index += length
    if "language" in tokens:
        found |= LANGUAGES.intersection(tokens)
    if not found:
        return frozenset(), clause
    is_bare = len(rest) <= 4 and "include" not in rest
    if not (is_bare or MANNER.search(clause) or OF_BEING.search(clause)):
        found -= TONES.keys()
    # `JSON or XML` offers a choice and `concise but thorough` a balance: neither takes a side.
    sided = frozenset(name for name in found if not OPPOSITES.get(name, set()) & found)
    return sided, MANNER_OR_FORM.sub(" ", re.sub(r"(?<=[^ -~]) ", "", " ".join(rest)))


def _phrase_at(tokens: list[str], index: int) -> tuple[str, int]:
    if tokens[index] in FIRST_WORDS:
        for length in (3, 2, 1):
            if name := PHRASES.get(tuple(tokens[index : index + length])):
                return name, length
    return "", 1
