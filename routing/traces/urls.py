from django.urls import include, path

from routing.traces import pages
from routing.traces.api import Intake, Metrics, Prometheus, Traces

api_of_a_prompt = [
    path("metrics", Metrics.as_view({"get": "retrieve"}), name="api-metrics"),
    path("traces", Traces.as_view({"get": "list"}), name="api-prompt-traces"),
    path(
        "traces/<path:trace_id>/verdict",
        Traces.as_view({"post": "verdict"}),
        name="api-trace-verdict",
    ),
]
urlpatterns = [
    path("api/v1/traces", Intake.as_view(), name="api-traces"),
    path("api/v1/metrics", Prometheus.as_view(), name="api-prometheus"),
    path("api/v1/prompts/<str:slug>/", include(api_of_a_prompt)),
    path("prompts/<str:slug>/metrics/", pages.dashboard, name="metrics"),
    path("prompts/<str:slug>/traces/", pages.trace_list, name="traces"),
    path("prompts/<str:slug>/traces/verdict/", pages.verdict, name="trace-verdict"),
]
