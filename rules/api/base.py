from functools import cached_property

from rest_framework.response import Response

from governance.api.views import Endpoints
from governance.roles import Permission
from rules.api.replies import ChangeSerializer
from rules.models import Change, Prompt


class RulesEndpoints(Endpoints):
    permission = Permission.READ

    @cached_property
    def prompt(self) -> Prompt:
        """The prompt named in the URL."""
        return Prompt.objects.select_related("head").find(self.actor, slug=self.kwargs["slug"])

    def change_reply(self, change: Change, status: int = 200) -> Response:
        # Read again: a worker may have finished the checks since the write.
        change = Change.objects.get(pk=change.pk)
        return Response(ChangeSerializer(change, context={"request": self.request}).data, status)
