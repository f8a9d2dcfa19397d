from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rules.api.base import RulesEndpoints
from rules.api.replies import ChangeSerializer, RuleSerializer
from rules.retirement.queue import candidates, propose_retirement, with_rules


class RetirementReasonSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class RetirementCandidateSerializer(serializers.Serializer):
    rule = RuleSerializer()
    reasons = RetirementReasonSerializer(many=True)
    chars = serializers.IntegerField(help_text="What retiring it would save.")
    resident = serializers.BooleanField(help_text="Whether it would save that on every turn.")
    change = serializers.IntegerField(allow_null=True, help_text="An open change that retires it.")


class Retirement(RulesEndpoints):
    serializer_class = RetirementCandidateSerializer

    def list(self, request: Request, slug: str) -> Response:
        """Rules that could go. Duplicates join once the prompt's `health` is no longer checking."""
        queue: Any = candidates(self.prompt)
        page = with_rules(self.prompt, self.paginate_queryset(queue) or [])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=None, responses={201: ChangeSerializer})
    def propose(self, request: Request, slug: str, key: str) -> Response:
        """Open a change that retires a rule of the queue, or return the one that is open."""
        change = propose_retirement(actor=self.actor, prompt=self.prompt, key=key)
        return self.change_reply(change, 201)
