from django.urls import path

from memory.api.views import Files, Subjects

SUBJECT = "api/v1/subjects/<str:subject>"
one_file = Files.as_view({"get": "read", "put": "write", "patch": "edit", "delete": "remove"})

urlpatterns = [
    path(f"{SUBJECT}/files/<path:path>", one_file, name="memory-file"),
    path(f"{SUBJECT}/files", Files.as_view({"get": "list"}), name="memory-files"),
    path(
        f"{SUBJECT}/history/<path:path>", Files.as_view({"get": "history"}), name="memory-history"
    ),
    path(f"{SUBJECT}/context", Subjects.as_view({"get": "context"}), name="memory-context"),
    path(f"{SUBJECT}/recall", Subjects.as_view({"post": "recall"}), name="memory-recall"),
    path(f"{SUBJECT}/search", Subjects.as_view({"get": "search"}), name="memory-search"),
    path(f"{SUBJECT}/questions", Subjects.as_view({"get": "questions"}), name="memory-questions"),
    path(
        f"{SUBJECT}/questions/<int:question>",
        Subjects.as_view({"post": "answer"}),
        name="memory-answer",
    ),
    path(f"{SUBJECT}/portal-links", Subjects.as_view({"post": "link"}), name="memory-link"),
    path(f"{SUBJECT}/proposals", Subjects.as_view({"post": "propose"}), name="memory-propose"),
    path(SUBJECT, Subjects.as_view({"delete": "erase"}), name="memory-subject"),
]
