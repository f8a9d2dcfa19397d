from django.urls import path

from governance.audit import api, pages

urlpatterns = [
    path("team/audit", pages.audit_log, name="audit"),
    path("team/audit.csv", pages.audit_export, name="audit-export"),
    path("api/v1/audit", api.AuditLog.as_view({"get": "list"}), name="api-audit"),
]
