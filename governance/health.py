from django.http import HttpRequest, JsonResponse

from governance.models import Tenant


def healthz(request: HttpRequest) -> JsonResponse:
    """Alive: a restart would not help."""
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> JsonResponse:
    """Fit for traffic, which needs the database alone. Its outage is a 503, as on any route."""
    Tenant.objects.exists()
    return JsonResponse({"status": "ok"})
