from tests.routing.traces.traffic import send, trace
from tests.url_access import AGENT, AUTHORS, MEMBERS, PIPELINE, Access
from tests.workflow import Workflow, add


def table(team):
    Workflow(team).ship(add("tone"))
    send(team.api("agent"), trace(id="t1"))
    prompt, verdict = {"slug": "support"}, {"out_of_bounds": False}
    return [
        Access("metrics", MEMBERS, kwargs=prompt),
        Access("traces", MEMBERS, kwargs=prompt),
        Access("trace-verdict", AUTHORS, "post", prompt, {"id": "t1", "verdict": "in"}),
        Access("api-traces", AGENT, "post", data={"traces": [trace()]}),
        Access("api-prometheus", MEMBERS | PIPELINE),
        Access("api-metrics", MEMBERS | PIPELINE, kwargs=prompt),
        Access("api-prompt-traces", MEMBERS | AGENT, kwargs=prompt),
        Access("api-trace-verdict", AUTHORS | AGENT, "post", prompt | {"trace_id": "t1"}, verdict),
    ]
