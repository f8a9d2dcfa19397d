"""One rule of the example assistant that is overdue for review."""

from datetime import timedelta

from django.utils import timezone

from governance.demo import Demo
from rules.catalogue.stewardship import set_stewardship
from rules.demo.history import SLUG
from rules.models import Prompt


def build(demo: Demo) -> None:
    prompt = Prompt.objects.find(demo.author, slug=SLUG)
    yesterday = timezone.localdate() - timedelta(days=1)
    set_stewardship(actor=demo.author, prompt=prompt, keys=["helmets"], review_on=yesterday)
