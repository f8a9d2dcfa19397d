from django.dispatch import receiver

from governance.demo import builders
from governance.models import Job
from governance.web.navigation import Link
from routing.incidents import demo
from routing.incidents.metric import attribution_time
from routing.incidents.models import Search
from routing.traces.metrics import providers
from rules.evaluation.copies import scrub_work
from rules.models import Prompt
from rules.pages.frame import tabs
from rules.releases.purge import purging, scrub_rows

tabs.add(Link("Incidents", "incidents", group="Watch"), order=65)
providers.add(attribution_time, order=50)
builders.add(demo.build, order=80)


@receiver(purging)
def purge_incidents(*, prompt: Prompt, secret: str, **_: object) -> None:
    scrub_rows(prompt.incidents.all(), secret)
    searches = Search.objects.filter(prompt=prompt)
    scrub_work(searches, secret)
    # One under way holds the old text. It stops on finding its row gone.
    searches.filter(job__state__in=[Job.State.QUEUED, Job.State.RUNNING]).delete()
