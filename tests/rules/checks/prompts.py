"""Small prompts for the checks' tests and benchmark."""

from pathlib import Path

from charter_client.catalogue import Catalogue, Rule
from rules.checks.runner import run_checks
from rules.formats.reading import read_prompt

PAIRS = Path(__file__).parent / "pairs"
CLEAN_PROMPTS = sorted((Path(__file__).parent / "clean").glob("*.md"))
"""Model-written prompts with safety rules and no conflict, in words chosen to look like one."""


def prompt(*paragraphs):
    return read_prompt("\n\n".join(paragraphs).encode(), "prompt.md").catalogue


def catalogue(*bodies, **fields):
    """Each of `bodies` is a rule, or the text of a resident one."""
    rules = (b if isinstance(b, Rule) else Rule(key=f"r{i}", body=b) for i, b in enumerate(bodies))
    return Catalogue(tuple(rules), **fields)


def safety(body, key="guard"):
    return Rule(key=key, body=body, priority="P0-SEC", layer="L0")


def found(check, subject, **options):
    return [finding for finding in run_checks(subject, **options) if finding.check == check]


def labelled_pairs(name):
    """Model-labelled rows of kind, first and second instruction. Kind `none` is no conflict."""
    return [line.split("\t") for line in (PAIRS / f"{name}.tsv").read_text("utf-8").splitlines()]


def is_flagged(a, b, embedder=None):
    return bool(found("conflict", prompt(a, b), embedder=embedder))


def f1(outcomes):
    """From pairs of the truth and the verdict."""
    hits = sum(truth and verdict for truth, verdict in outcomes)
    return 2 * hits / sum(truth + verdict for truth, verdict in outcomes)
