from rules.cases.writing import add_case
from rules.review.changes import open_change
from tests.url_access import AUTHORS, MEMBERS, PIPELINE, Access
from tests.workflow import Workflow, add, edit


def table(team):
    flow, author = Workflow(team, "covered"), team.actor("author")
    flow.merge(flow.propose(add("refunds")))
    case = add_case(actor=author, prompt=flow.prompt, message="Hi", rules=["refunds"]).pk
    moved = edit("refunds", layer="L3", triggers=["refund"])
    change = {"id": open_change(actor=author, prompt=flow.prompt, title="Slim", edits=[moved]).pk}
    slug = {"slug": flow.slug}
    return [
        Access("coverage", MEMBERS, kwargs=slug),
        Access("teach", AUTHORS, "post", slug | {"case": case}),
        Access("change-teach", AUTHORS, "post", slug | change | {"case": case}),
        Access("change-coverage", MEMBERS, kwargs=change),
        Access("change-savings", MEMBERS, kwargs=change),
        Access("api-coverage", MEMBERS | PIPELINE, kwargs=slug),
        Access("api-change-coverage", MEMBERS | PIPELINE, kwargs=change),
        Access("api-change-examples", AUTHORS | PIPELINE, "post", change, {"case": case}),
    ]
