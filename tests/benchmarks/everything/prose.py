"""Made-up rules of any number. Their words are runs from the manual that ships with Python."""

import random
import re
from pydoc_data.topics import topics

from charter_client.catalogue import Catalogue, Rule, Scenario

WORDS = re.findall(r"\b[a-z]{2,}\b", " ".join(topics.values()))
OPENINGS = ("Always", "Never", "Do not", "You should", "You may", "If asked,", "Where you can,")
VERBS = ("explain", "mention", "confirm", "check", "offer", "record", "quote", "summarise", "use")
RULES_A_SECTION = 20


def words(chance, count):
    start = chance.randrange(len(WORDS) - count)
    return " ".join(WORDS[start : start + count])


def instruction(chance):
    opening, verb = chance.choice(OPENINGS), chance.choice(VERBS)
    return f"{opening} {verb} {words(chance, 6)} when {words(chance, chance.randint(6, 20))}."


def bodies(count):
    chance = random.Random(0)
    return [instruction(chance) for _ in range(count)]


def document(count):
    """A Markdown file of that many rules, under headings."""
    return "\n\n".join(
        body if number % RULES_A_SECTION else f"## Part {number // RULES_A_SECTION}\n\n{body}"
        for number, body in enumerate(bodies(count))
    )


def catalogue(count):
    """Of every ten rules, seven are resident, two are in scenarios and one waits for a trigger."""
    chance = random.Random(1)
    scenarios = [
        Scenario(key=f"s{n:03}", description=words(chance, 8), examples=(words(chance, 9),))
        for n in range(1 + count // 100)
    ]

    def placing(number):
        if number % 10 == 9:
            return {"priority": "P3-EX", "layer": "L3", "triggers": (words(chance, 3),)}
        if number % 10 >= 7:
            return {"priority": "P2-SCENE", "layer": "L2", "scenario": scenarios[number // 100].key}
        return {"priority": "P0-SEC", "layer": "L0"} if number < 3 else {}

    rules = [
        Rule(key=f"r{number}", body=body, position=float(number), **placing(number))
        for number, body in enumerate(bodies(count))
    ]
    return Catalogue(tuple(rules), tuple(scenarios))
