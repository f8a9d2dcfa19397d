from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from governance.roles import Permission
from rules.api import bodies, replies
from rules.api.base import RulesEndpoints
from rules.catalogue import health
from rules.catalogue.prompts import archive_prompt, create_prompt
from rules.catalogue.stewardship import set_stewardship
from rules.models import Prompt, Rule
from rules.releases.purge import keys_holding, purge_secret
from rules.review.proposals import Proposal, import_prompt, push_catalogue

PROPOSED = {201: replies.ChangeSerializer, 200: replies.UnchangedSerializer}


class Prompts(RulesEndpoints):
    queryset = Prompt.objects.filter(archived_at=None).select_related("head")
    serializer_class = replies.PromptSerializer

    def list(self, request: Request) -> Response:
        return self.listing(self.get_queryset(), replies.PromptSerializer)

    @extend_schema(request=bodies.NewPromptSerializer)
    def create(self, request: Request) -> Response:
        prompt = create_prompt(actor=self.actor, **self.valid(bodies.NewPromptSerializer))
        return Response(replies.PromptSerializer(prompt).data, 201)

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(replies.PromptSerializer(self.prompt).data)

    def destroy(self, request: Request, slug: str) -> Response:
        """Archive the prompt: it is no longer served, and its name is free."""
        archive_prompt(actor=self.actor, prompt=self.prompt)
        return Response(status=204)

    @extend_schema(responses=replies.CatalogueSerializer)
    def catalogue(self, request: Request, slug: str) -> Response:
        """Everything merged so far, as `charter export` writes it."""
        head = self.prompt.head
        return Response(
            {
                "release": head and head.number,
                "fingerprint": head and head.fingerprint,
                "catalogue": self.prompt.catalogue.to_data(),
            }
        )

    @extend_schema(responses=replies.HealthSerializer)
    def health(self, request: Request, slug: str) -> Response:
        """The findings that the prompt already has. Poll while `checking` is true."""
        state, waivers = health.current_health(self.prompt), health.standing_waivers(self.prompt)
        findings = [f.to_data() | {"waived": f.id in waivers} for f in health.findings_of(state)]
        return Response({"checking": bool(state and state.findings is None), "findings": findings})

    @extend_schema(request=bodies.WaiverSerializer, responses={204: None})
    def waive(self, request: Request, slug: str) -> Response:
        prompt, body = self.prompt, self.valid(bodies.WaiverSerializer)
        health.waive_standing_finding(actor=self.actor, prompt=prompt, **body)
        return Response(status=204)

    @extend_schema(request=bodies.SecretSerializer, responses=replies.PurgedSerializer)
    def purge(self, request: Request, slug: str) -> Response:
        """Remove a leaked secret from changes, history and releases."""
        prompt, body = self.prompt, self.valid(bodies.SecretSerializer)
        records = purge_secret(actor=self.actor, prompt=prompt, **body)
        return Response({"records": records, "left_in_keys": keys_holding(prompt, **body)})


class Proposals(RulesEndpoints):
    permission = Permission.PROPOSE

    @extend_schema(request=bodies.PushSerializer, responses=PROPOSED)
    def push(self, request: Request, slug: str) -> Response:
        """Propose a catalogue, merged three ways from the release that it was exported at."""
        body = self.valid(bodies.PushSerializer)
        proposal = push_catalogue(actor=self.actor, slug=slug, **body)
        return self.proposed(proposal, 201 if proposal.is_new else 200)

    def proposed(self, proposal: Proposal, status: int) -> Response:
        if proposal.change is None:
            return Response({"unchanged": True})
        return self.change_reply(proposal.change, status)


class Imports(Proposals):
    parser_classes = [MultiPartParser]

    @extend_schema(request=bodies.ImportSerializer, responses=PROPOSED)
    def create(self, request: Request, slug: str) -> Response:
        """Split a file into rules and propose them. Creates the prompt if it is missing."""
        file = self.valid(bodies.ImportSerializer)["file"]
        proposal = import_prompt(actor=self.actor, slug=slug, data=file.read(), name=file.name)
        return self.proposed(proposal, 201)


class Rules(RulesEndpoints):
    queryset = Rule.objects.select_related("owner__user")
    serializer_class = replies.RuleSerializer

    def get_object(self) -> Rule:
        return self.get_queryset().find(self.actor, prompt=self.prompt, key=self.kwargs["key"])

    def list(self, request: Request, slug: str) -> Response:
        rules = self.get_queryset().filter(prompt=self.prompt, active=True)
        return self.listing(rules, replies.RuleSerializer)

    def retrieve(self, request: Request, slug: str, key: str) -> Response:
        return Response(replies.RuleSerializer(self.get_object()).data)

    @extend_schema(request=bodies.StewardshipSerializer)
    def partial_update(self, request: Request, slug: str, key: str) -> Response:
        """Set stewardship. A rule's text and priority change only through a change."""
        keys, body = [self.get_object().key], self.valid(bodies.StewardshipSerializer)
        set_stewardship(actor=self.actor, prompt=self.prompt, keys=keys, **body)
        return self.retrieve(request, slug, key)

    @extend_schema(responses=replies.RuleVersionSerializer(many=True))
    def history(self, request: Request, slug: str, key: str) -> Response:
        versions = self.get_object().history.select_related("history_user__user", "owner__user")
        return self.listing(versions, replies.RuleVersionSerializer)
