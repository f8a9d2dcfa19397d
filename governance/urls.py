from django.conf import settings
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from governance.health import healthz, readyz
from governance.limits.middleware import too_many
from governance.outages import server_error
from governance.web.errors import error_view
from governance.web.home import home
from governance.web.site import site

FAVICON = f"{settings.STATIC_URL}governance/favicon.svg"

urlpatterns = [
    # First, because bundle reads are most of the traffic and patterns are tried in order.
    path("", include("routing.urls")),
    path("", include("memory.urls")),
    path("", include("rules.urls")),
    path("", include("governance.accounts.urls")),
    path("", include("governance.alerts.urls")),
    path("", include("governance.audit.urls")),
    path("", home, name="home"),
    path("favicon.ico", RedirectView.as_view(url=FAVICON), name="favicon"),
    path("healthz", healthz, name="healthz"),
    path("readyz", readyz, name="readyz"),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("admin/", site.urls),
]

handler400 = error_view(400, "The request could not be read.")
handler403 = error_view(403, "Your role does not allow this.")
handler404 = error_view(404, "There is nothing at this address.")
handler429 = too_many
handler500 = server_error
