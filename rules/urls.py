from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("rules.api.urls")),
    path("", include("rules.pages.urls")),
    path("", include("rules.cases.urls")),
    path("", include("rules.coverage.urls")),
    path("", include("rules.evaluation.urls")),
    path("", include("rules.retirement.urls")),
    path("", include("rules.slimming.urls")),
]
