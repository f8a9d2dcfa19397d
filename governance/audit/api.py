from datetime import date

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.views import Endpoints
from governance.audit.search import AuditFilter
from governance.models import AuditEvent
from governance.roles import Permission


class AuditEventSerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEvent
        fields = ["id", "at", "actor", "token", "action", "target", "details"]


class AuditLog(Endpoints):
    permission = Permission.BROWSE
    queryset = AuditEvent.objects.none()
    serializer_class = AuditEventSerializer

    @extend_schema(
        parameters=[
            OpenApiParameter("actor", description="A member's name."),
            OpenApiParameter("action", description="How the action starts, such as `token.`."),
            OpenApiParameter("target", description="Part of the target."),
            OpenApiParameter("since", date, description="The first day."),
            OpenApiParameter("until", date, description="The last day."),
        ]
    )
    def list(self, request: Request) -> Response:
        """List audit events, newest first."""
        form = AuditFilter(request.query_params)
        if not form.is_valid():
            raise serializers.ValidationError(
                {field: [str(error) for error in errors] for field, errors in form.errors.items()}
            )
        return self.listing(form.events(self.actor), AuditEventSerializer)
