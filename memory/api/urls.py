from governance.api.routes import route
from memory.api.views import Files, Subjects

SUBJECT = "api/v1/subjects/<str:subject>"
FILE = f"{SUBJECT}/files/<path:path>"

urlpatterns = [
    route(FILE, "memory-file", Files, get="read", put="write", patch="edit", delete="remove"),
    route(f"{SUBJECT}/files", "memory-files", Files, get="list"),
    route(f"{SUBJECT}/history/<path:path>", "memory-history", Files, get="history"),
    route(f"{SUBJECT}/context", "memory-context", Subjects, get="context"),
    route(f"{SUBJECT}/recall", "memory-recall", Subjects, post="recall"),
    route(f"{SUBJECT}/search", "memory-search", Subjects, get="search"),
    route(f"{SUBJECT}/questions", "memory-questions", Subjects, get="questions"),
    route(f"{SUBJECT}/questions/<int:question>", "memory-answer", Subjects, post="answer"),
    route(f"{SUBJECT}/portal-links", "memory-link", Subjects, post="link"),
    route(f"{SUBJECT}/proposals", "memory-propose", Subjects, post="propose"),
    route(SUBJECT, "memory-subject", Subjects, delete="erase"),
]
