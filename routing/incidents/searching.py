"""The search as a job. After a crash it retraces its steps, whose answers are all kept."""

from charter_client.request import RequestError
from governance.errors import InvalidError
from governance.jobs.runner import using_language_model
from governance.models import Job
from routing.incidents.ablation import SAMPLES, attribute
from routing.incidents.models import Search
from rules.evaluation.assistant import Answer, Assistant
from rules.evaluation.calls import Caller

MOST_CALLS = 200


@using_language_model()
def search_job(job: Job, search_id: int) -> None:
    row = Search.objects.filter(pk=search_id)
    if (search := row.first()) is None:
        return
    incident, catalogue = search.incident, search.incident.release.catalogue
    assistant = Assistant(incident.prompt, catalogue)
    caller = Caller(search, incident__closed_at=None)

    def answer(without: frozenset[str], sample: int) -> Answer:
        try:
            return assistant.answer(incident.request or {}, caller, without=without, sample=sample)
        except RequestError as error:
            raise InvalidError(str(error)) from error

    whole = [answer(frozenset(), sample) for sample in range(SAMPLES)]
    loaded = frozenset().union(*(each.rules for each in whole))
    keys = [rule.key for rule in catalogue.rules if rule.key in loaded]
    failing = (each for each in whole if each.unmet(incident.assertions, caller))
    row.update(loaded=keys, answer=next(failing, whole[0]).text)

    def fails(kept: frozenset[str], sample: int) -> bool:
        job.report(0, 0, f"trying {len(kept):,} of {len(keys):,} rules")
        return bool(answer(loaded - kept, sample).unmet(incident.assertions, caller))

    found = attribute(keys, fails)
    row.update(outcome=found.outcome, culprits=found.culprits)
