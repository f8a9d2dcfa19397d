from django.urls import path

from governance.api.routes import route
from rules.api.urls import PROMPT
from rules.slimming import pages, workbench
from rules.slimming.api import Slim
from rules.slimming.triage_page import triage_page

WORKBENCH = "workbench/<int:id>"

urlpatterns = [
    path("prompts/<str:slug>/triage/", triage_page, name="triage"),
    path("prompts/<str:slug>/slim/", pages.slim_page, name="slim"),
    path(f"{WORKBENCH}/", workbench.workbench, name="workbench"),
    path(f"{WORKBENCH}/move/", workbench.move, name="workbench-move"),
    path(f"{WORKBENCH}/coverage/", workbench.coverage, name="workbench-coverage"),
    route(f"api/v1/{PROMPT}/slim", "api-slim", Slim, post="slim"),
]
