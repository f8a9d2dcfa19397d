from django.urls import include, path

from governance.api.routes import route
from rules.api.urls import PROMPT
from rules.cases import pages
from rules.cases.api import Cases, CaseUploads

of_a_prompt = [
    path("", pages.case_list, name="cases"),
    path("new/", pages.new_case, name="case-new"),
    path("upload/", pages.upload, name="cases-upload"),
    path("delete/", pages.delete, name="cases-delete"),
    path("<int:id>/", pages.case_page, name="case"),
]
CASES = f"api/v1/{PROMPT}/cases"
urlpatterns = [
    path("prompts/<str:slug>/cases/", include(of_a_prompt)),
    route(CASES, "api-cases", Cases, get="list", post="create"),
    route(f"{CASES}/upload", "api-cases-upload", CaseUploads, post="upload"),
    route(
        f"{CASES}/<int:id>",
        "api-case",
        Cases,
        get="retrieve",
        patch="partial_update",
        delete="destroy",
    ),
]
