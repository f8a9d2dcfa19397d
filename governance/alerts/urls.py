from django.urls import path

from governance.alerts import pages
from governance.alerts.api import Alerts, Webhooks

urlpatterns = [
    path("alerts/", pages.alert_list, name="alerts"),
    path("team/webhooks", pages.webhook_list, name="webhooks"),
    path("team/webhooks/<int:pk>/test", pages.test_webhook, name="webhook-test"),
    path("team/webhooks/<int:pk>/switch", pages.switch_webhook, name="webhook-switch"),
    path("team/webhooks/<int:pk>/delete", pages.delete_webhook, name="webhook-delete"),
    path("api/v1/alerts", Alerts.as_view({"get": "list"}), name="api-alerts"),
    path(
        "api/v1/webhooks", Webhooks.as_view({"get": "list", "post": "create"}), name="api-webhooks"
    ),
    path(
        "api/v1/webhooks/<int:pk>",
        Webhooks.as_view({"patch": "partial_update", "delete": "destroy"}),
        name="api-webhook",
    ),
    path(
        "api/v1/webhooks/<int:pk>/test", Webhooks.as_view({"post": "test"}), name="api-webhook-test"
    ),
    path(
        "api/v1/webhooks/<int:pk>/deliveries",
        Webhooks.as_view({"get": "deliveries"}),
        name="api-webhook-deliveries",
    ),
]
