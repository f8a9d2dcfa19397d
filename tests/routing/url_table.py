from tests.url_access import AGENT, AUTHORS, MEMBERS, TOKENS, Access
from tests.workflow import Workflow, add


def table(team):
    flow = Workflow(team)
    change = flow.ship(add("tone"))
    prompt = {"slug": flow.slug}
    return [
        Access("api-bundle", TOKENS, kwargs=prompt),
        Access("api-assemble", MEMBERS | AGENT, "post", prompt, {"message": "Hello"}),
        Access("api-facts", TOKENS, kwargs=prompt),
        Access("langfuse-prompt", TOKENS, kwargs={"name": flow.slug}),
        Access("langfuse-projects", TOKENS),
        Access("mcp", TOKENS, "post", data={"jsonrpc": "2.0", "id": 1, "method": "ping"}),
        Access("playground", MEMBERS, kwargs=prompt),
        Access("playground", MEMBERS, "post", prompt, {"message": "Hello"}),
        Access("starter", AUTHORS, kwargs=prompt),
        Access("starter", AUTHORS, "post", prompt, {"rules": ["precedence"]}),
        Access("cache-cost", MEMBERS, kwargs={"id": change["id"]}),
    ]
