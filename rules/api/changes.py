from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from rules.api import bodies, replies
from rules.api.base import RulesEndpoints
from rules.models import Change
from rules.review import changes, decisions
from rules.review.emergency import ship_emergency_rule
from rules.review.merging import merge_change
from rules.review.proposals import revert_change


class Changes(RulesEndpoints):
    queryset = Change.objects.defer("edit_data")
    serializer_class = replies.ChangeSerializer
    lookup_url_kwarg = "id"

    def write(
        self, function: Callable[..., Change], body: type[Serializer] = Serializer, **more: Any
    ) -> Response:
        change = self.get_object()
        return self.change_reply(
            function(actor=self.actor, change=change, **self.valid(body), **more)
        )

    @extend_schema(
        parameters=[OpenApiParameter("state", enum=Change.State.values)],
        responses=replies.ChangeSummarySerializer(many=True),
    )
    def list(self, request: Request, slug: str) -> Response:
        found = self.prompt.changes.select_related("author__user", "release")
        if state := request.query_params.get("state"):
            found = found.filter(state=state)
        return self.listing(found.defer(*Change.BULKY), replies.ChangeSummarySerializer)

    @extend_schema(request=bodies.NewChangeSerializer)
    def create(self, request: Request, slug: str) -> Response:
        prompt, body = self.prompt, self.valid(bodies.NewChangeSerializer)
        return self.change_reply(changes.open_change(actor=self.actor, prompt=prompt, **body), 201)

    @extend_schema(request=bodies.EmergencySerializer, responses={201: replies.ChangeSerializer})
    def emergency(self, request: Request, slug: str) -> Response:
        """Put one new safety rule into production at once. It is reviewed afterwards."""
        prompt, body = self.prompt, self.valid(bodies.EmergencySerializer)
        change = ship_emergency_rule(
            actor=self.actor, prompt=prompt, reason=body["reason"], **body["rule"]
        )
        return self.change_reply(change, 201)

    def retrieve(self, request: Request, id: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=bodies.ChangeUpdateSerializer)
    def partial_update(self, request: Request, id: int) -> Response:
        return self.write(changes.update_change, bodies.ChangeUpdateSerializer)

    @extend_schema(request=None)
    def rebase(self, request: Request, id: int) -> Response:
        return self.write(changes.rebase_change)

    @extend_schema(request=None)
    def close(self, request: Request, id: int) -> Response:
        return self.write(changes.close_change)

    @extend_schema(request=bodies.VerdictSerializer)
    def approve(self, request: Request, id: int) -> Response:
        return self.write(decisions.review_change, bodies.VerdictSerializer)

    @extend_schema(request=bodies.VerdictSerializer)
    def request_changes(self, request: Request, id: int) -> Response:
        return self.write(decisions.review_change, bodies.VerdictSerializer, approves=False)

    @extend_schema(request=bodies.ExceptionSerializer)
    def exception(self, request: Request, id: int) -> Response:
        return self.write(decisions.grant_exception, bodies.ExceptionSerializer)

    @extend_schema(request=bodies.ChangeWaiverSerializer)
    def waive(self, request: Request, id: int) -> Response:
        return self.write(decisions.waive_finding, bodies.ChangeWaiverSerializer)

    @extend_schema(request=bodies.RevisionSerializer)
    def merge(self, request: Request, id: int) -> Response:
        """Make a release and move `staging`. A 409 lists the `blockers`."""
        return self.write(merge_change, bodies.RevisionSerializer)

    @extend_schema(request=None, responses={201: replies.ChangeSerializer})
    def revert(self, request: Request, id: int) -> Response:
        """Open a change that undoes this merged one."""
        return self.change_reply(revert_change(actor=self.actor, change=self.get_object()), 201)

    @extend_schema(responses=replies.CommentSerializer(many=True))
    def comments(self, request: Request, id: int) -> Response:
        comments = self.get_object().comments.select_related("by__user")
        return self.listing(comments, replies.CommentSerializer)

    @extend_schema(request=replies.CommentSerializer, responses={201: replies.CommentSerializer})
    def comment(self, request: Request, id: int) -> Response:
        change, body = self.get_object(), self.valid(replies.CommentSerializer)
        comment = changes.add_comment(actor=self.actor, change=change, **body)
        return Response(replies.CommentSerializer(comment).data, 201)
