from django.urls import path

from governance.api.routes import route
from rules.api.urls import PROMPT
from rules.retirement import pages
from rules.retirement.api import Retirement

urlpatterns = [
    path("prompts/<str:slug>/retirement/", pages.queue_page, name="retirement"),
    path("prompts/<str:slug>/retirement/<str:key>/", pages.propose, name="retirement-propose"),
    route(f"api/v1/{PROMPT}/retirement", "api-retirement", Retirement, get="list"),
    route(f"api/v1/{PROMPT}/retirement/<str:key>", "api-retire", Retirement, post="propose"),
]
