from governance.alerts.models import Webhook
from tests.url_access import ADMINS, MEMBERS, Access


def table(team):
    # Off, so that nothing is ever sent.
    webhook = Webhook.objects.create(tenant=team.tenant, url="http://127.0.0.1/", enabled=False)
    one = {"pk": webhook.pk}
    return [
        Access("alerts", MEMBERS),
        Access("alerts", MEMBERS, "post", data={"email": "off"}),
        Access("webhooks", ADMINS),
        Access("webhook-test", ADMINS, "post", one),
        Access("webhook-switch", ADMINS, "post", one),
        Access("webhook-delete", ADMINS, "post", one),
        Access("api-alerts", MEMBERS),
        Access("api-webhooks", ADMINS),
        Access("api-webhooks", ADMINS, "post", data={}),
        Access("api-webhook", ADMINS, "patch", one, {"enabled": False}),
        Access("api-webhook", ADMINS, "delete", one),
        Access("api-webhook-test", ADMINS, "post", one),
        Access("api-webhook-deliveries", ADMINS, kwargs=one),
    ]
