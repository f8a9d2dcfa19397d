"""Memory over HTTP, for `agent` tokens."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from governance.api.views import Endpoints
from governance.roles import Permission
from memory import context, questions, reads, writes
from memory.api import serializers as shapes
from memory.erasure import erasing
from memory.portal.passes import issue_link
from memory.search.finding import search_files
from memory.transcripts import propose_facts


@cache
def _built(shape: type[Serializer]) -> Serializer:
    """Building a serializer's fields takes longer than reading a file, so it is done once."""
    return shape()


def shown(shape: type[Serializer], value: Any) -> dict[str, Any]:
    return _built(shape).to_representation(value)


def described(name: str, summary: str, **schema: Any) -> Any:
    return extend_schema(operation_id=f"memory_{name}", summary=summary, tags=["memory"], **schema)


class MemoryEndpoints(Endpoints):
    permission = Permission.MEMORY

    def valid(self, serializer: Any, data: Mapping | None = None) -> Any:
        return _built(serializer).run_validation(self.request.data if data is None else data)


class Files(MemoryEndpoints):
    @described(
        "list", "List files", parameters=[shapes.Folder], responses=shapes.ListedFile(many=True)
    )
    def list(self, request: Request, subject: str) -> Response:
        scope = self.valid(shapes.Folder, request.query_params)
        return self.listing(reads.list_files(subject, actor=self.actor, **scope), shapes.ListedFile)

    @described("read", "Read a file", responses=shapes.MemoryFile)
    def read(self, request: Request, subject: str, path: str) -> Response:
        return Response(shown(shapes.MemoryFile, reads.read_file(subject, path, actor=self.actor)))

    @described("history", "List a file's versions", responses=shapes.MemoryVersion(many=True))
    def history(self, request: Request, subject: str, path: str) -> Response:
        return self.listing(
            reads.file_history(subject, path, actor=self.actor), shapes.MemoryVersion
        )

    @described(
        "write",
        "Create a file, or replace the version that was read",
        request=shapes.MemoryWrite,
        responses={200: shapes.WrittenFile, 201: shapes.WrittenFile},
    )
    def write(self, request: Request, subject: str, path: str) -> Response:
        sent = self.valid(shapes.MemoryWrite)
        return self.written(writes.write_file(subject, path, actor=self.actor, **sent))

    @described(
        "edit", "Edit a file atomically", request=shapes.MemoryEdit, responses=shapes.WrittenFile
    )
    def edit(self, request: Request, subject: str, path: str) -> Response:
        sent = {**self.valid(shapes.MemoryEdit), "actor": self.actor}
        if "append" in sent:
            return self.written(writes.append_text(subject, path, sent.pop("append"), **sent))
        if "replace" in sent:
            return self.written(writes.replace_text(subject, path, **sent.pop("replace"), **sent))
        if "insert" in sent:
            return self.written(writes.insert_text(subject, path, **sent.pop("insert"), **sent))
        return self.written(writes.rename_file(subject, path, sent["rename"], actor=self.actor))

    @described("delete", "Delete a file with its history", responses={204: None})
    def remove(self, request: Request, subject: str, path: str) -> Response:
        erasing.delete_file(subject, path, actor=self.actor)
        return Response(status=204)

    def written(self, written: writes.Written) -> Response:
        reply = shown(shapes.MemoryFile, written.file) | {
            "outcome": written.outcome,
            "notes": written.notes,
            "overlaps": [shown(shapes.Overlap, overlap) for overlap in written.overlaps],
        }
        return Response(reply, status=201 if written.outcome == "created" else 200)


class Subjects(MemoryEndpoints):
    @described("context", "Read the profile, preferences and index", responses=shapes.MemoryContext)
    def context(self, request: Request, subject: str) -> Response:
        return Response(
            shown(shapes.MemoryContext, context.read_context(subject, actor=self.actor))
        )

    @described("recall", "Fetch a turn's memory", request=shapes.Message, responses=shapes.Recall)
    def recall(self, request: Request, subject: str) -> Response:
        return Response(context.recall(subject, actor=self.actor, **self.valid(shapes.Message)))

    @described(
        "search", "Search files", parameters=[shapes.MemoryQuery], responses=shapes.MemorySearch
    )
    def search(self, request: Request, subject: str) -> Response:
        asked = self.valid(shapes.MemoryQuery, request.query_params)
        found = search_files(subject, asked.pop("q"), actor=self.actor, **asked)
        return Response(shown(shapes.MemorySearch, found))

    @described(
        "questions", "List what waits for the subject", responses=shapes.MemoryQuestion(many=True)
    )
    def questions(self, request: Request, subject: str) -> Response:
        waiting = questions.list_questions(subject, actor=self.actor)
        return self.listing(waiting, shapes.MemoryQuestion)

    @described(
        "answer", "Pass on the subject's answer", request=shapes.Answer, responses={204: None}
    )
    def answer(self, request: Request, subject: str, question: int) -> Response:
        questions.answer_question(subject, question, actor=self.actor, **self.valid(shapes.Answer))
        return Response(status=204)

    @described(
        "link",
        "Make a link to the subject's page",
        request=None,
        responses={201: shapes.PortalLink},
    )
    def link(self, request: Request, subject: str) -> Response:
        return Response(shown(shapes.PortalLink, issue_link(subject, actor=self.actor)), status=201)

    @described(
        "propose",
        "Propose facts from a transcript",
        request=shapes.Transcript,
        responses=shapes.ProposedFacts,
    )
    def propose(self, request: Request, subject: str) -> Response:
        proposals = propose_facts(subject, actor=self.actor, **self.valid(shapes.Transcript))
        return Response(shown(shapes.ProposedFacts, proposals))

    @described("erase", "Erase the subject", responses={200: shapes.ErasureReceipt})
    def erase(self, request: Request, subject: str) -> Response:
        receipt = erasing.erase_subject(subject, actor=self.actor)
        return Response(shown(shapes.ErasureReceipt, receipt))
