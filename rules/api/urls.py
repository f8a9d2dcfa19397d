from governance.api.routes import route
from rules.api.changes import Changes
from rules.api.prompts import Imports, Prompts, Proposals, Rules
from rules.api.releases import Environments, Releases

PROMPT = "prompts/<str:slug>"
RULE = f"{PROMPT}/rules/<str:key>"
ENVIRONMENT = f"{PROMPT}/environments/<str:name>"
CHANGE = "changes/<int:id>"
CHANGE_ACTIONS = "rebase close approve request-changes exception waive merge revert"

urlpatterns = [
    route("prompts", "api-prompts", Prompts, get="list", post="create"),
    route(PROMPT, "api-prompt", Prompts, get="retrieve", delete="destroy"),
    route(f"{PROMPT}/catalogue", "api-catalogue", Prompts, get="catalogue"),
    route(f"{PROMPT}/health", "api-health", Prompts, get="health"),
    route(f"{PROMPT}/waive", "api-waive", Prompts, post="waive"),
    route(f"{PROMPT}/purge", "api-purge", Prompts, post="purge"),
    route(f"{PROMPT}/import", "api-import", Imports, post="create"),
    route(f"{PROMPT}/push", "api-push", Proposals, post="push"),
    route(f"{PROMPT}/rules", "api-rules", Rules, get="list"),
    route(RULE, "api-rule", Rules, get="retrieve", patch="partial_update"),
    route(f"{RULE}/history", "api-rule-history", Rules, get="history"),
    route(f"{PROMPT}/changes", "api-changes", Changes, get="list", post="create"),
    route(f"{PROMPT}/emergency", "api-emergency", Changes, post="emergency"),
    route(CHANGE, "api-change", Changes, get="retrieve", patch="partial_update"),
    route(f"{CHANGE}/comments", "api-change-comments", Changes, get="comments", post="comment"),
    *(
        route(f"{CHANGE}/{action}", f"api-change-{action}", Changes, post=action.replace("-", "_"))
        for action in CHANGE_ACTIONS.split()
    ),
    route(f"{PROMPT}/releases", "api-releases", Releases, get="list"),
    route(
        f"{PROMPT}/releases/<int:number>", "api-release", Releases, get="retrieve", delete="destroy"
    ),
    route("fingerprints/<str:fingerprint>", "api-fingerprint", Releases, get="provenance"),
    route(f"{PROMPT}/environments", "api-environments", Environments, get="list"),
    route(ENVIRONMENT, "api-environment", Environments, get="retrieve", put="update"),
    route(f"{ENVIRONMENT}/rollback", "api-rollback", Environments, post="rollback"),
    route(f"{ENVIRONMENT}/moves", "api-moves", Environments, get="moves"),
]
