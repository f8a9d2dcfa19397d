from django.urls import path

from governance.api.routes import route
from governance.audit import api, pages

urlpatterns = [
    path("team/audit", pages.audit_log, name="audit"),
    path("team/audit.csv", pages.audit_export, name="audit-export"),
    route("api/v1/audit", "api-audit", api.AuditLog, get="list"),
]
