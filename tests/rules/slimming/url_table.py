from tests.rules.slimming.library import TARGET, TEXT, holding
from tests.url_access import AUTHORS, MEMBERS, PIPELINE, Access
from tests.workflow import Workflow, ok


def table(team):
    flow = Workflow(team)
    flow.ship_text(TEXT)
    prompt = {"slug": flow.slug}
    change = {"id": ok(flow.author.post(f"{flow.path}/slim", {"target": TARGET}), 201)["id"]}
    move = {"move": f"L1:{holding(flow.prompt.catalogue, 'Printers').key}"}
    return [
        Access("api-slim", AUTHORS | PIPELINE, "post", prompt, {"target": TARGET}),
        Access("triage", AUTHORS, kwargs=prompt),
        Access("slim", AUTHORS, kwargs=prompt),
        Access("workbench", MEMBERS, kwargs=change),
        Access("workbench-coverage", MEMBERS, kwargs=change),
        Access("workbench-move", AUTHORS, "post", change, move),
    ]
