"""A proposal to slim the example assistant, which the worker fills in once it starts."""

from governance.demo import Demo
from rules.demo.history import SLUG
from rules.models import Prompt
from rules.slimming.proposing import start_slimming

TARGET = 1_250


def build(demo: Demo) -> None:
    start_slimming(
        actor=demo.author, prompt=Prompt.objects.find(demo.author, slug=SLUG), target=TARGET
    )
