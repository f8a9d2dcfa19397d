from typing import Any

from django.urls import URLPattern, path

from governance.api.views import Endpoints
from rules.api.changes import Changes
from rules.api.prompts import Imports, Prompts, Proposals, Rules
from rules.api.releases import Environments, Releases


def route(url: str, name: str, view: type[Endpoints], **actions: Any) -> URLPattern:
    return path(url, view.as_view(actions), name=f"api-{name}")


PROMPT = "prompts/<str:slug>"
RULE = f"{PROMPT}/rules/<str:key>"
ENVIRONMENT = f"{PROMPT}/environments/<str:name>"
CHANGE = "changes/<int:id>"
CHANGE_ACTIONS = "rebase close approve request-changes exception waive merge revert"

urlpatterns = [
    route("prompts", "prompts", Prompts, get="list", post="create"),
    route(PROMPT, "prompt", Prompts, get="retrieve", delete="destroy"),
    route(f"{PROMPT}/catalogue", "catalogue", Prompts, get="catalogue"),
    route(f"{PROMPT}/health", "health", Prompts, get="health"),
    route(f"{PROMPT}/waive", "waive", Prompts, post="waive"),
    route(f"{PROMPT}/purge", "purge", Prompts, post="purge"),
    route(f"{PROMPT}/import", "import", Imports, post="create"),
    route(f"{PROMPT}/push", "push", Proposals, post="push"),
    route(f"{PROMPT}/rules", "rules", Rules, get="list"),
    route(RULE, "rule", Rules, get="retrieve", patch="partial_update"),
    route(f"{RULE}/history", "rule-history", Rules, get="history"),
    route(f"{PROMPT}/changes", "changes", Changes, get="list", post="create"),
    route(f"{PROMPT}/emergency", "emergency", Changes, post="emergency"),
    route(CHANGE, "change", Changes, get="retrieve", patch="partial_update"),
    route(f"{CHANGE}/comments", "change-comments", Changes, get="comments", post="comment"),
    *(
        route(f"{CHANGE}/{action}", f"change-{action}", Changes, post=action.replace("-", "_"))
        for action in CHANGE_ACTIONS.split()
    ),
    route(f"{PROMPT}/releases", "releases", Releases, get="list"),
    route(f"{PROMPT}/releases/<int:number>", "release", Releases, get="retrieve", delete="destroy"),
    route("fingerprints/<str:fingerprint>", "fingerprint", Releases, get="provenance"),
    route(f"{PROMPT}/environments", "environments", Environments, get="list"),
    route(ENVIRONMENT, "environment", Environments, get="retrieve", put="update"),
    route(f"{ENVIRONMENT}/rollback", "rollback", Environments, post="rollback"),
    route(f"{ENVIRONMENT}/moves", "moves", Environments, get="moves"),
]
