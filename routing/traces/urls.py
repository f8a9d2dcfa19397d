from django.urls import path

from governance.api.routes import route
from routing.traces import pages
from routing.traces.api import Intake, Metrics, Prometheus, Traces

PROMPT = "api/v1/prompts/<str:slug>"
urlpatterns = [
    path("api/v1/traces", Intake.as_view(), name="api-traces"),
    path("api/v1/metrics", Prometheus.as_view(), name="api-prometheus"),
    route(f"{PROMPT}/metrics", "api-metrics", Metrics, get="retrieve"),
    route(f"{PROMPT}/traces", "api-prompt-traces", Traces, get="list"),
    route(f"{PROMPT}/traces/<path:trace_id>/verdict", "api-trace-verdict", Traces, post="verdict"),
    path("prompts/<str:slug>/metrics/", pages.dashboard, name="metrics"),
    path("prompts/<str:slug>/traces/", pages.trace_list, name="traces"),
    path("prompts/<str:slug>/traces/verdict/", pages.verdict, name="trace-verdict"),
]
