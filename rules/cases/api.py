from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from governance.roles import Permission
from rules.api.base import RulesEndpoints
from rules.cases.models import Case, cases_about
from rules.cases.shapes import CaseFieldsSerializer
from rules.cases.uploads.reading import upload_cases
from rules.cases.writing import add_case, delete_cases, update_case
from rules.catalogue.shapes import text, texts


class CaseSerializer(CaseFieldsSerializer):
    id = serializers.IntegerField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)


class CaseUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    rules = texts(80)
    message_variable = text(80)


class CasesUploadedSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    skipped = serializers.IntegerField(help_text="Cases that the prompt already had.")
    ignored_columns = serializers.ListField(child=serializers.CharField())


class Cases(RulesEndpoints):
    queryset = Case.objects.all()
    serializer_class = CaseSerializer

    def get_object(self) -> Case:
        return self.get_queryset().find(self.actor, prompt=self.prompt, pk=self.kwargs["id"])

    def given(self, *, partial: bool = False) -> dict:
        """The body's fields. A case that was read can be sent back as it came."""
        body = {n: v for n, v in dict(self.request.data).items() if n not in ("id", "updated_at")}
        CaseFieldsSerializer(data=body, partial=partial).is_valid(raise_exception=True)
        return body

    @extend_schema(parameters=[OpenApiParameter("rule", description="Only those about this rule.")])
    def list(self, request: Request, slug: str) -> Response:
        key = request.query_params.get("rule")
        cases = cases_about(self.prompt, key) if key else self.prompt.cases.all()
        return self.listing(cases, CaseSerializer)

    def create(self, request: Request, slug: str) -> Response:
        case = add_case(actor=self.actor, prompt=self.prompt, **self.given())
        return Response(CaseSerializer(case).data, 201)

    def retrieve(self, request: Request, slug: str, id: int) -> Response:
        return Response(CaseSerializer(self.get_object()).data)

    def partial_update(self, request: Request, slug: str, id: int) -> Response:
        case = update_case(actor=self.actor, case=self.get_object(), **self.given(partial=True))
        return Response(CaseSerializer(case).data)

    def destroy(self, request: Request, slug: str, id: int) -> Response:
        delete_cases(actor=self.actor, prompt=self.prompt, ids=[self.get_object().pk])
        return Response(status=204)


class CaseUploads(RulesEndpoints):
    permission = Permission.AUTHOR
    parser_classes = [MultiPartParser]

    @extend_schema(request=CaseUploadSerializer, responses=CasesUploadedSerializer)
    def upload(self, request: Request, slug: str) -> Response:
        """Add the cases of a CSV, JSON Lines or promptfoo YAML file: all of them, or none."""
        prompt, body = self.prompt, self.valid(CaseUploadSerializer)
        uploaded = upload_cases(actor=self.actor, prompt=prompt, **body)
        return Response(CasesUploadedSerializer(uploaded).data)
