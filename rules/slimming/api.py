from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.roles import Permission
from rules.api.base import RulesEndpoints
from rules.api.replies import ChangeSerializer
from rules.catalogue.shapes import MAX_BUDGET, StrictSerializer
from rules.slimming.proposing import DEFAULT_TARGET, start_slimming


class SlimSerializer(StrictSerializer):
    target = serializers.IntegerField(min_value=1, max_value=MAX_BUDGET, default=DEFAULT_TARGET)
    drafts = serializers.BooleanField(default=False)


class Slim(RulesEndpoints):
    permission = Permission.PROPOSE

    @extend_schema(request=SlimSerializer, responses={201: ChangeSerializer})
    def slim(self, request: Request, slug: str) -> Response:
        """Propose moving rules out of the resident text. Poll the change while it is `checking`.

        Its first comment sums the proposal up. With nothing to propose, the change is closed.
        """
        prompt, body = self.prompt, self.valid(SlimSerializer)
        return self.change_reply(start_slimming(actor=self.actor, prompt=prompt, **body), 201)
