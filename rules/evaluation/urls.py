from django.urls import path

from governance.api.routes import route
from rules.api.urls import CHANGE, PROMPT
from rules.evaluation import pages
from rules.evaluation.api import Runs

RUN = "api/v1/runs/<int:id>"
urlpatterns = [
    path("prompts/<str:slug>/evidence/", pages.evidence_page, name="evidence"),
    path("prompts/<str:slug>/evidence/adherence/", pages.adherence, name="run-adherence"),
    path("prompts/<str:slug>/evidence/ab/", pages.ab, name="run-ab"),
    path("changes/<int:id>/evidence/regression/", pages.regression, name="run-regression"),
    path("changes/<int:id>/evidence/opinion/", pages.second_opinion, name="second-opinion"),
    path("runs/<int:id>/", pages.run_page, name="run"),
    path("runs/<int:id>/continue/", pages.resume, name="run-continue"),
    path("runs/<int:id>/cancel/", pages.cancel, name="run-cancel"),
    path("runs/<int:id>/accept/", pages.accept, name="run-accept"),
    route(f"api/v1/{PROMPT}/evidence", "api-evidence", Runs, get="evidence"),
    route(f"api/v1/{PROMPT}/runs", "api-runs", Runs, get="list"),
    route(f"api/v1/{PROMPT}/runs/adherence", "api-run-adherence", Runs, post="adherence"),
    route(f"api/v1/{PROMPT}/runs/ab", "api-run-ab", Runs, post="ab"),
    route(f"api/v1/{CHANGE}/regression", "api-run-regression", Runs, post="regression"),
    route(RUN, "api-run", Runs, get="retrieve"),
    route(f"{RUN}/trials", "api-run-trials", Runs, get="trials"),
    route(f"{RUN}/continue", "api-run-continue", Runs, post="resume"),
    route(f"{RUN}/cancel", "api-run-cancel", Runs, post="cancel"),
    route(f"{RUN}/accept", "api-run-accept", Runs, post="accept"),
]
