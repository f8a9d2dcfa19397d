"""The shapes of requests and replies. The functions behind them check content and limits."""

from typing import Any

from rest_framework import serializers

from governance.api.fields import BoundedList
from memory.admission import BELONGS, KINDS
from memory.models import File
from memory.questions import ANSWERS


class Text(serializers.CharField):
    """Kept as it was sent. The JSON parser has already refused what cannot be stored."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = []


class Origin(serializers.Serializer):
    source = Text(required=False)  # type: ignore[assignment]
    kind = serializers.ChoiceField([*KINDS, *BELONGS], required=False)


class MemoryWrite(Origin):
    body = Text()
    summary = Text(required=False, allow_null=True)
    aliases = BoundedList(child=Text(), required=False, allow_null=True, max_length=100)
    version = serializers.IntegerField(
        required=False, allow_null=True, min_value=0, max_value=2**62
    )


class Replacement(serializers.Serializer):
    old = Text()
    new = Text()


class Insertion(serializers.Serializer):
    line = serializers.IntegerField()
    text = Text()


class MemoryEdit(Origin):
    append = Text(required=False)
    replace = Replacement(required=False)
    insert = Insertion(required=False)
    rename = Text(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() - {"source", "kind"}) != 1:
            raise serializers.ValidationError("Send one of append, replace, insert and rename.")
        return attrs


class Folder(serializers.Serializer):
    folder = serializers.CharField(required=False, allow_blank=True, max_length=100)


class MemoryQuery(Folder):
    q = serializers.CharField()
    limit = serializers.IntegerField(default=10)


class Message(serializers.Serializer):
    message = Text(default="")


class Said(serializers.Serializer):
    role = serializers.CharField(max_length=20)
    content = Text()


class Transcript(serializers.Serializer):
    messages = BoundedList(child=Said(), min_length=1, max_length=2_000)


class ProposedFact(serializers.Serializer):
    path = Text()
    text = Text()
    kind = Text()


class ProposedFacts(serializers.Serializer):
    facts = ProposedFact(many=True)
    refused = serializers.ListField(child=Text())


class Answer(serializers.Serializer):
    answer = serializers.ChoiceField(ANSWERS)


class IndexEntry(serializers.Serializer):
    path = Text()
    summary = Text()
    aliases = serializers.ListField(child=Text())
    source = Text()  # type: ignore[assignment]


class MemoryVersion(IndexEntry):
    body = Text()
    version = serializers.IntegerField()
    updated_at = serializers.DateTimeField()


class ListedFile(IndexEntry):
    version = serializers.IntegerField()
    updated_at = serializers.DateTimeField()
    size = serializers.IntegerField()
    state = serializers.CharField(help_text=", ".join(File.State.values))
    review_on = serializers.DateField()


class MemoryFile(ListedFile):
    body = Text()


class Overlap(serializers.Serializer):
    relation = Text(help_text="repeated or contradicted")
    line = Text()
    other_path = Text()
    other_line = Text()
    home = Text()


class WrittenFile(MemoryFile):
    outcome = Text(help_text="created, updated, merged or unchanged")
    notes = serializers.ListField(child=Text())
    overlaps = Overlap(many=True)


class MemoryContext(serializers.Serializer):
    profile = Text()
    preferences = Text()
    memory_listing = IndexEntry(many=True)
    files = serializers.IntegerField()
    note = Text(help_text="Says so when the listing is cut.")


class Recalled(serializers.Serializer):
    path = Text()
    snippet = Text()


class Recall(serializers.Serializer):
    snapshot = Text()
    recall = Recalled(many=True)


class MemoryHit(Recalled):
    score = serializers.FloatField()
    archived = serializers.BooleanField()


class MemorySearch(serializers.Serializer):
    results = MemoryHit(many=True)
    searched = serializers.IntegerField()
    unindexed = serializers.IntegerField()
    method = Text(help_text="hybrid or keyword")


class MemoryQuestion(serializers.Serializer):
    id = serializers.IntegerField()
    kind = Text(help_text="conflict or confirmation")
    path = Text(source="file.path")
    current = serializers.ListField(child=Text())
    proposed = serializers.ListField(child=Text())
    asked_at = serializers.DateTimeField()


class PortalLink(serializers.Serializer):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()
    reference = Text()


class ErasureReceipt(serializers.Serializer):
    files = serializers.IntegerField()
