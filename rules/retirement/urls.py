from django.urls import path

from rules.api.urls import PROMPT, route
from rules.retirement import pages
from rules.retirement.api import Retirement

urlpatterns = [
    path("prompts/<str:slug>/retirement/", pages.queue_page, name="retirement"),
    path("prompts/<str:slug>/retirement/<str:key>/", pages.propose, name="retirement-propose"),
    route(f"api/v1/{PROMPT}/retirement", "retirement", Retirement, get="list"),
    route(f"api/v1/{PROMPT}/retirement/<str:key>", "retire", Retirement, post="propose"),
]
