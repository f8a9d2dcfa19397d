from django.urls import path

from governance.api.routes import route
from rules.api.urls import CHANGE, PROMPT
from rules.coverage import pages
from rules.coverage.api import Coverage

TEACH = "prompts/<str:slug>/coverage/teach/<int:case>"

urlpatterns = [
    path("prompts/<str:slug>/coverage/", pages.prompt_coverage, name="coverage"),
    path(f"{TEACH}/", pages.teach, name="teach"),
    path(f"{TEACH}/in/<int:id>/", pages.teach, name="change-teach"),
    path("changes/<int:id>/coverage/misses/", pages.change_coverage, name="change-coverage"),
    path("changes/<int:id>/coverage/savings/", pages.change_savings, name="change-savings"),
    route(f"api/v1/{PROMPT}/coverage", "api-coverage", Coverage, get="of_prompt"),
    route(f"api/v1/{CHANGE}/coverage", "api-change-coverage", Coverage, get="of_change"),
    route(f"api/v1/{CHANGE}/examples", "api-change-examples", Coverage, post="add_example"),
]
