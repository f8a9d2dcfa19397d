"""Turning topics into scenarios whose routing table fits the room that there is for it."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from charter_client.catalogue import Catalogue, Scenario
from charter_client.keywords import STOP_WORDS
from charter_client.render import ROUTING_HEADING, routing_table
from governance.scanning.secrets import mask
from rules.cases.assertions import literal
from rules.formats.naming import Keys, key_stem, phrase
from rules.formats.paragraphs import weight
from rules.slimming.outline import WORD, Topic, Unit, shared_start

WIDTHS = (100, 80, 64, 54, 44)
"""The characters that a description is given: the first at which the table fits."""
VAGUE_HEADING = 2
"""A heading of this many words or fewer needs its parent to be understood."""
MOST_EXAMPLES = 50
MOST_PATTERNS = 20
SHORTEST_TITLE = 8
"""A shorter heading, such as `User`, would match too many messages to be a pattern."""
LONGEST_REQUEST = 1_000

ASKER = r"(?:user|human|customer|question|q|用户|ユーザー)"
USER_TURN = re.compile(
    rf"<{ASKER}>(?P<element>[^<]+)|^[ \t>*-]*{ASKER}\**[:：]\**(?P<line>.+)",
    re.IGNORECASE | re.MULTILINE,
)
CODE_NAME = re.compile(r"`([A-Za-z@][\w@/-]{1,30}[._][A-Za-z][\w./-]{2,30})(?:\(\))?`")
NUMBER = re.compile(r"^\d+[.)] +(?=\S)")

Placed = list[tuple[Topic, Scenario]]


def scenarios_for(
    topics: Sequence[Topic], *, room: int, largest: int, taken: Iterable[str]
) -> Placed:
    """Neighbours are joined until the table fits, or none can be without exceeding `largest`."""
    taken = list(taken)
    while True:
        keys = _keys(topics, Keys(taken))
        for width in WIDTHS:
            lines = zip(keys, _descriptions(topics, width), strict=True)
            listed = [Scenario(key=key, description=description) for key, description in lines]
            if (excess := table_size(listed) - room) <= 0:
                break
        fewer = len(topics) - 1 - excess // WIDTHS[0]
        if excess <= 0 or len(joined := join(topics, fewer, largest)) == len(topics):
            return list(zip(topics, listed, strict=True))
        topics = joined


def with_triggers(placed: Placed) -> Placed:
    """Patterns are headings and the code names that no other topic has; examples are requests."""
    names = [_code_names(topic) for topic, _ in placed]
    holders = Counter(name for found in names for name in found)
    triggered = []
    for (topic, scenario), found in zip(placed, names, strict=True):
        literals = [*_titles(topic), *sorted(name for name in found if holders[name] == 1)]
        patterns = tuple(map(literal, dict.fromkeys(literals)))[:MOST_PATTERNS]
        examples = tuple(dict.fromkeys(filter(None, map(request_in, topic.units))))[:MOST_EXAMPLES]
        triggered.append((topic, replace(scenario, patterns=patterns, examples=examples)))
    return triggered


def table_size(scenarios: Iterable[Scenario]) -> int:
    """What their lines add to the routing table."""
    return len(routing_table(Catalogue(scenarios=tuple(scenarios))).removeprefix(ROUTING_HEADING))


def join(topics: Sequence[Topic], count: int, largest: int) -> list[Topic]:
    """Join the smallest and most closely related neighbours until `count` topics are left."""
    alive = dict(enumerate(topics))
    after = {row: row + 1 for row in alive}
    before = {row: row - 1 for row in alive}
    queue: list[tuple[float, int, int, int]] = []

    def offer(left: int, right: int) -> None:
        if left in alive and right in alive:
            size = alive[left].size + alive[right].size
            if size <= largest:
                cost = (size + 1) * 2 ** _distance(alive[left], alive[right])
                heapq.heappush(queue, (cost, left, right, size))

    for row in alive:
        offer(row, row + 1)
    while queue and len(alive) > count:
        _, left, right, size = heapq.heappop(queue)
        if left in alive and right in alive and alive[left].size + alive[right].size == size:
            alive[left] = _joined(alive[left], alive.pop(right))
            after[left] = after[right]
            before[after[right]] = left
            offer(before[left], left)
            offer(left, after[left])
    return list(alive.values())


def request_in(unit: Unit) -> str:
    """What the user asks first, if the unit is a worked conversation."""
    turn = USER_TURN.search(mask(unit.text)) if unit.is_example else None
    return (turn["element"] or turn["line"]).strip()[:LONGEST_REQUEST] if turn else ""


def _distance(left: Topic, right: Topic) -> int:
    """0 from a heading to its child, 1 between siblings, and more between other relatives."""
    if right.parents == left.parents + left.headings[:1]:
        return 0
    shared = shared_start([left.parents, right.parents])
    return 1 + len(left.parents) + len(right.parents) - 2 * len(shared)


def _joined(left: Topic, right: Topic) -> Topic:
    headings = left.headings + right.headings
    return Topic(left.units + right.units, headings, shared_start([left.parents, right.parents]))


def _headings(topic: Topic) -> list[str]:
    named = [NUMBER.sub("", heading) for heading in topic.headings if heading]
    return named or [phrase(topic.units[0].text) or "More rules"]


def _keys(topics: Sequence[Topic], keys: Keys) -> list[str]:
    """The word of each heading that its own text uses most and other topics least."""
    counts = [Counter(chain.from_iterable(unit.words for unit in t.units)) for t in topics]
    holders = Counter(chain.from_iterable(counts))
    claimed = []
    for topic, count in zip(topics, counts, strict=True):
        words = [w for w in WORD.findall(_headings(topic)[0].casefold()) if w not in STOP_WORDS]
        weights = {word: count[word] / (holders[word] or 1) for word in words}
        stems = [key_stem(w, "") for w in sorted(weights, key=weights.__getitem__, reverse=True)]
        free = [stem for stem in stems if stem not in keys.taken]
        claimed.append(keys.claim([*free, *stems, "topic"][0]))
    return claimed


def _descriptions(topics: Sequence[Topic], width: int) -> list[str]:
    children = Counter(parent for topic in topics for parent in topic.parents)
    descriptions = []
    for topic in topics:
        text = "; ".join(_headings(topic))
        parent = topic.parents[-1] if topic.parents else ""
        # The prompt's own title stands above most topics, and so tells none apart.
        tells = 0 < children[parent] <= len(topics) / 2 and len(text.split()) <= VAGUE_HEADING
        if tells and len(placed := f"{text} ({parent})") <= width:
            text = placed
        if not topic.prose:
            text = f"Examples: {text}"
        clipped = re.sub(r"[\s,;:(]+[!-~]*$", "", text[:width]) + "…"
        descriptions.append(text if len(text) <= width else clipped)
    return descriptions


def _titles(topic: Topic) -> list[str]:
    """The headings that a message could hold. One that ends in an ellipsis is a cut sentence."""
    headings = (NUMBER.sub("", heading) for heading in topic.headings)
    return [text for text in headings if weight(text) >= SHORTEST_TITLE and not text.endswith("…")]


def _code_names(topic: Topic) -> set[str]:
    text = "\n".join(unit.text for unit in topic.units)
    # Masking is slow, and most topics have no code.
    return set(CODE_NAME.findall(mask(text))) if "`" in text else set()
