"""Alerts and webhooks over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.alerts import subscriptions
from governance.alerts.models import Alert, Delivery, Event, Webhook
from governance.api.views import Endpoints
from governance.roles import Permission


class AlertSerializer(serializers.ModelSerializer):
    class Meta:
        model = Alert
        fields = ["id", "kind", "title", "body", "path", "raised_at", "resolved_at"]


class AlertFilterSerializer(serializers.Serializer):
    active = serializers.BooleanField(default=False, help_text="Leave out those that have ended.")


class WebhookChangeSerializer(serializers.Serializer):
    enabled = serializers.BooleanField(required=False)
    events = serializers.ListField(child=serializers.ChoiceField(Event.choices), required=False)


class WebhookSerializer(serializers.ModelSerializer):
    url = serializers.CharField(max_length=2_000, write_only=True)
    host = serializers.CharField(read_only=True)
    events = serializers.ListField(child=serializers.ChoiceField(Event.choices), required=False)

    class Meta:
        model = Webhook
        fields = ["id", "url", "host", "style", "events", "enabled", "created_at"]
        read_only_fields = ["enabled"]


class NewWebhookSerializer(WebhookSerializer):
    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class DeliverySerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="`waiting`, `delivered` or `failed`.")

    class Meta:
        model = Delivery
        fields = ["uid", "event", "state", "attempts", "result", "created_at", "due_at"]


class Alerts(Endpoints):
    permission = Permission.BROWSE
    queryset = Alert.objects.all()
    serializer_class = AlertSerializer

    @extend_schema(parameters=[AlertFilterSerializer])
    def list(self, request: Request) -> Response:
        """List the tenant's alerts, newest first."""
        active = self.valid(AlertFilterSerializer, request.query_params)["active"]
        alerts = self.get_queryset()
        return self.listing(alerts.active() if active else alerts, AlertSerializer)


class Webhooks(Endpoints):
    permission = Permission.ADMINISTER
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer

    def list(self, request: Request) -> Response:
        """List the tenant's webhooks. A URL may be a credential, so only its host is given."""
        return self.listing(self.get_queryset(), WebhookSerializer)

    @extend_schema(responses={201: NewWebhookSerializer})
    def create(self, request: Request) -> Response:
        """Add a webhook, by default for every event. Its signing secret is shown this once."""
        terms = self.valid(WebhookSerializer)
        webhook, secret = subscriptions.add_webhook(actor=self.actor, **terms)
        return Response({**WebhookSerializer(webhook).data, "secret": secret}, status=201)

    @extend_schema(request=WebhookChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Turn a webhook on or off, or choose its events."""
        terms = self.valid(WebhookChangeSerializer)
        webhook = subscriptions.change_webhook(pk, actor=self.actor, **terms)
        return Response(WebhookSerializer(webhook).data)

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a webhook and its deliveries."""
        subscriptions.delete_webhook(pk, actor=self.actor)
        return Response(status=204)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    def test(self, request: Request, pk: int) -> Response:
        """Queue a `webhook.test` event."""
        delivery = subscriptions.send_test(pk, actor=self.actor)
        return Response(DeliverySerializer(delivery).data, status=202)

    @extend_schema(responses=DeliverySerializer(many=True))
    def deliveries(self, request: Request, pk: int) -> Response:
        """List a webhook's deliveries of the last 30 days, newest first."""
        return self.listing(self.get_object().deliveries.all(), DeliverySerializer)
