"""Members and tokens over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.accounts import members, tokens
from governance.api.fields import BoundedList
from governance.api.views import Endpoints
from governance.models import Member, Token
from governance.models.tokens import digest
from governance.roles import Permission


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Member
        fields = ["id", "name", "role", "active", "joined_at"]
        read_only_fields = ["active"]


class DeactivationSerializer(serializers.Serializer):
    successor = serializers.IntegerField(help_text="The id of the member who takes over.")


def names() -> serializers.ListField:
    name = serializers.CharField(max_length=200)
    return BoundedList(child=name, max_length=200, required=False)


class TokenSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(read_only=True)
    prompts = names()
    environments = names()

    class Meta:
        model = Token
        fields = [
            *("id", "name", "role", "owner", "hint", "created_at", "expires_at"),
            *("prompts", "environments", "memory"),
        ]


class NewTokenSerializer(TokenSerializer):
    secret = serializers.CharField(read_only=True, help_text="Shown this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]


class Members(Endpoints):
    permission = Permission.BROWSE
    queryset = Member.objects.order_by("pk")
    serializer_class = MemberSerializer

    def list(self, request: Request) -> Response:
        """List the tenant's members, former ones included."""
        return self.listing(self.get_queryset(), MemberSerializer)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change a member's role. For admins."""
        member = members.set_role(pk, self.valid(MemberSerializer)["role"], actor=self.actor)
        return Response(MemberSerializer(member).data)

    @extend_schema(request=DeactivationSerializer)
    def deactivate(self, request: Request, pk: int) -> Response:
        """End a membership, and hand its rules and machine tokens to a successor. For admins."""
        successor = self.valid(DeactivationSerializer)["successor"]
        return Response(MemberSerializer(members.deactivate(pk, successor, actor=self.actor)).data)


class Tokens(Endpoints):
    permission = Permission.BROWSE
    queryset = Token.objects.none()
    serializer_class = TokenSerializer

    def list(self, request: Request) -> Response:
        """List your live tokens or, as an admin, the tenant's."""
        return self.listing(tokens.managed_tokens(self.actor), TokenSerializer)

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        """Issue a token that neither outranks nor outlives the one that asks."""
        asking = Token.objects.get(digest=digest(request.headers["Authorization"].split()[-1]))
        terms = self.valid(TokenSerializer)
        token, secret = tokens.issue_token(actor=self.actor, not_after=asking.expires_at, **terms)
        return Response({**TokenSerializer(token).data, "secret": secret}, status=201)

    def destroy(self, request: Request, pk: int) -> Response:
        """Revoke a token, with effect from the next request."""
        tokens.revoke_token(pk, actor=self.actor)
        return Response(status=204)
