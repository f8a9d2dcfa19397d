from django.urls import path

from governance.api.routes import route
from routing.incidents import pages
from routing.incidents.api import Incidents

INCIDENT = "api/v1/incidents/<int:id>"
urlpatterns = [
    path("prompts/<str:slug>/incidents/", pages.incident_list, name="incidents"),
    path("prompts/<str:slug>/incidents/new/", pages.new_incident, name="incident-new"),
    path("incidents/<int:id>/", pages.incident_page, name="incident"),
    path("incidents/<int:id>/failure/", pages.failure, name="incident-failure"),
    path("incidents/<int:id>/close/", pages.close, name="incident-close"),
    route(
        "api/v1/prompts/<str:slug>/incidents", "api-incidents", Incidents, get="list", post="create"
    ),
    route(INCIDENT, "api-incident", Incidents, get="retrieve"),
    route(f"{INCIDENT}/failure", "api-incident-failure", Incidents, put="failure"),
    route(f"{INCIDENT}/close", "api-incident-close", Incidents, post="close"),
]
