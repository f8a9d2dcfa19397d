from django.dispatch import receiver

from governance.demo import builders
from governance.web.navigation import Link
from rules.cases import demo
from rules.cases.pages import rule_panel
from rules.models import Prompt
from rules.pages.frame import rule_panels, tabs
from rules.releases.purge import purging, scrub_rows

builders.add(demo.build, order=15)
tabs.add(Link("Cases", "cases", group="Test"), order=40)
rule_panels.add(rule_panel, order=30)


@receiver(purging)
def purge_cases(*, prompt: Prompt, secret: str, **_: object) -> None:
    scrub_rows(prompt.cases.all(), secret)
