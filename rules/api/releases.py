from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from governance.errors import NotFoundError
from rules.api import bodies, replies
from rules.api.base import RulesEndpoints
from rules.models import Environment, Move, Release
from rules.releases import environments
from rules.releases.provenance import approvals_of, rules_as_released


class Releases(RulesEndpoints):
    queryset = Release.objects.select_related("created_by__user", "change").defer(*Release.BULKY)
    serializer_class = replies.ReleaseSerializer

    def get_object(self) -> Release:
        return self.get_queryset().find(
            self.actor, prompt=self.prompt, number=self.kwargs["number"]
        )

    def list(self, request: Request, slug: str) -> Response:
        releases = self.get_queryset().filter(prompt=self.prompt)
        return self.listing(releases, replies.ReleaseSerializer)

    def retrieve(self, request: Request, slug: str, number: int) -> Response:
        return Response(replies.ReleaseSerializer(self.get_object()).data)

    def destroy(self, request: Request, slug: str, number: int) -> Response:
        """Withdraw a release that is live nowhere."""
        environments.withdraw_release(actor=self.actor, release=self.get_object())
        return Response(status=204)

    @extend_schema(responses=replies.ProvenanceSerializer)
    def provenance(self, request: Request, fingerprint: str) -> Response:
        """The rules behind a fingerprint, with their owners and approvers at the time."""
        releases = [*self.get_queryset().filter(fingerprint=fingerprint).order_by("pk")]
        if not releases:
            raise NotFoundError("No release has this fingerprint.")
        newest = releases[-1]
        found = {
            "prompt": newest.prompt,
            "release": newest.number,
            "releases": [r.number for r in releases if r.prompt_id == newest.prompt_id],
            "self_approved": newest.change.self_approved,
            "rules": rules_as_released(newest),
            "approvals": approvals_of(newest),
        }
        return Response(replies.ProvenanceSerializer(found).data)


class Environments(RulesEndpoints):
    queryset = Environment.objects.all()
    serializer_class = replies.MoveSerializer

    def get_object(self) -> Environment:
        return self.get_queryset().find(self.actor, prompt=self.prompt, name=self.kwargs["name"])

    def list(self, request: Request, slug: str) -> Response:
        live = [environments.live_at(e) for e in self.prompt.environments.all()]
        return self.listing(live, replies.MoveSerializer)

    @extend_schema(parameters=[bodies.MomentSerializer])
    def retrieve(self, request: Request, slug: str, name: str) -> Response:
        """What is live, or was at a time, with who put it there and why."""
        moment = self.valid(bodies.MomentSerializer, request.query_params)
        return self.reply(environments.live_at(self.get_object(), moment.get("at")))

    @extend_schema(request=bodies.PromoteSerializer, responses=replies.PromotionSerializer)
    def update(self, request: Request, slug: str, name: str) -> Response:
        prompt, body = self.prompt, self.valid(bodies.PromoteSerializer)
        release = Release.objects.find(self.actor, prompt=prompt, number=body.pop("release"))
        warnings = environments.promotion_warnings(release, name)
        move = environments.promote(actor=self.actor, release=release, environment=name, **body)
        return self.reply(move, warnings=warnings)

    @extend_schema(request=bodies.RollbackSerializer)
    def rollback(self, request: Request, slug: str, name: str) -> Response:
        environment, body = self.get_object(), self.valid(bodies.RollbackSerializer)
        return self.reply(environments.roll_back(actor=self.actor, environment=environment, **body))

    @extend_schema(responses=replies.MoveSerializer(many=True))
    def moves(self, request: Request, slug: str, name: str) -> Response:
        moves = self.get_object().moves.select_related("release", "by__user")
        return self.listing(moves, replies.MoveSerializer)

    def reply(self, move: Move, **more: object) -> Response:
        return Response({**replies.MoveSerializer(move).data, **more})
