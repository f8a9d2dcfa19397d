from django.urls import include, path

from routing.delivery.bundle import BundleEndpoint

urlpatterns = [
    path("api/v1/prompts/<str:slug>/bundle", BundleEndpoint.as_view(), name="api-bundle"),
    path("", include("routing.traces.urls")),
    path("", include("routing.incidents.urls")),
]
