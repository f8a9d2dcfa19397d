from django.utils import timezone

from tests.url_access import AUTHORS, MEMBERS, PIPELINE, Access
from tests.workflow import Workflow, add, ok


def table(team):
    flow = Workflow(team, "troubled")
    flow.ship(add("greeting"))
    opening = {"title": "Rude", "at": timezone.now()}
    incident = {"id": ok(flow.author.post(f"{flow.path}/incidents", opening), 201)["id"]}
    prompt, failure = {"slug": flow.slug}, {"message": "Hello"}
    return [
        Access("incidents", MEMBERS, kwargs=prompt),
        Access("incident-new", AUTHORS, kwargs=prompt),
        Access("incident", MEMBERS, kwargs=incident),
        Access("incident-failure", AUTHORS, "post", incident, failure),
        Access("incident-close", AUTHORS, "post", incident),
        Access("api-incidents", MEMBERS | PIPELINE, kwargs=prompt),
        Access("api-incidents", AUTHORS, "post", prompt, opening),
        Access("api-incident", MEMBERS | PIPELINE, kwargs=incident),
        Access("api-incident-failure", AUTHORS, "put", incident, failure),
        Access("api-incident-close", AUTHORS, "post", incident),
    ]
