from tests.url_access import AUTHORS, MEMBERS, PIPELINE, Access
from tests.workflow import Workflow, add


def table(team):
    flow = Workflow(team, "ageing")
    flow.merge(flow.propose(add("old", review_on="2020-01-01")))
    slug = {"slug": flow.slug}
    return [
        Access("retirement", MEMBERS, kwargs=slug),
        Access("retirement-propose", AUTHORS, "post", slug | {"key": "old"}),
        Access("api-retirement", MEMBERS | PIPELINE, kwargs=slug),
        Access("api-retire", AUTHORS | PIPELINE, "post", slug | {"key": "old"}),
    ]
