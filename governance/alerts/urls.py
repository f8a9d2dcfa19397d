from django.urls import path

from governance.alerts import pages
from governance.alerts.api import Alerts, Webhooks
from governance.api.routes import route

urlpatterns = [
    path("alerts/", pages.alert_list, name="alerts"),
    path("team/webhooks", pages.webhook_list, name="webhooks"),
    path("team/webhooks/<int:pk>/test", pages.test_webhook, name="webhook-test"),
    path("team/webhooks/<int:pk>/switch", pages.switch_webhook, name="webhook-switch"),
    path("team/webhooks/<int:pk>/delete", pages.delete_webhook, name="webhook-delete"),
    route("api/v1/alerts", "api-alerts", Alerts, get="list"),
    route("api/v1/webhooks", "api-webhooks", Webhooks, get="list", post="create"),
    route(
        "api/v1/webhooks/<int:pk>",
        "api-webhook",
        Webhooks,
        patch="partial_update",
        delete="destroy",
    ),
    route("api/v1/webhooks/<int:pk>/test", "api-webhook-test", Webhooks, post="test"),
    route(
        "api/v1/webhooks/<int:pk>/deliveries", "api-webhook-deliveries", Webhooks, get="deliveries"
    ),
]
