from django.urls import include, path

from routing.authoring.cache_cost import cache_cost
from routing.authoring.starter import starter_page
from routing.delivery.assemble import AssembleEndpoint
from routing.delivery.bundle import BundleEndpoint
from routing.delivery.facts import FactsEndpoint
from routing.integrations.langfuse import ProjectsEndpoint, PromptEndpoint
from routing.integrations.mcp.endpoint import McpEndpoint
from routing.playground.page import playground

urlpatterns = [
    path("api/v1/prompts/<str:slug>/bundle", BundleEndpoint.as_view(), name="api-bundle"),
    path("api/v1/prompts/<str:slug>/assemble", AssembleEndpoint.as_view(), name="api-assemble"),
    path("api/v1/prompts/<str:slug>/facts", FactsEndpoint.as_view(), name="api-facts"),
    path("api/public/v2/prompts/<path:name>", PromptEndpoint.as_view(), name="langfuse-prompt"),
    path("api/public/projects", ProjectsEndpoint.as_view(), name="langfuse-projects"),
    path("mcp", McpEndpoint.as_view(), name="mcp"),
    path("prompts/<str:slug>/playground/", playground, name="playground"),
    path("prompts/<str:slug>/starter/", starter_page, name="starter"),
    path("changes/<int:id>/cache/cost/", cache_cost, name="cache-cost"),
    path("", include("routing.traces.urls")),
    path("", include("routing.incidents.urls")),
]
