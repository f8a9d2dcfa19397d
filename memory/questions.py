"""Settling what waits for the subject, on their page or through the assistant."""

from django.db.models import QuerySet

from governance.audit.log import record
from governance.errors import InvalidError, NotFoundError
from governance.roles import Actor
from memory import admission, lines, store
from memory.erasure.erasing import forget_lines
from memory.models import File, Question, Subject
from memory.subjects import visit, writing

ANSWERS = ("current", "proposed", "both", "neither")
"""Which lines are true. For a confirmation, `current` is yes and `neither` is no."""


def list_questions(subject_id: str, *, actor: Actor) -> QuerySet[Question]:
    return waiting_for(visit(actor, subject_id))


def answer_question(subject_id: str, question_id: int, answer: str, *, actor: Actor) -> None:
    with writing(actor, subject_id) as subject:
        settle(subject, question_id, answer, actor=actor)


def waiting_for(subject: Subject | None) -> QuerySet[Question]:
    if subject is None:
        return Question.objects.none()
    questions = Question.objects.filter(file__subject=subject).select_related("file")
    return questions.defer("file__terms", "file__vectors").order_by("-kind", "pk")


def settle(subject: Subject, question_id: int, answer: str, *, actor: Actor) -> None:
    """Apply an answer. The caller holds the subject's lock."""
    question = waiting_for(subject).filter(pk=question_id).first()
    if question is None:
        raise NotFoundError("There is no such question. It may have been answered already.")
    allowed = ANSWERS if question.proposed else ("current", "neither")
    if answer not in allowed:
        raise InvalidError(f"The answer is one of {', '.join(allowed)}.", field="answer")
    file = subject.files.get(pk=question.file_id)
    current, proposed = "\n".join(question.current), "\n".join(question.proposed)
    question.delete()
    if answer == "neither":
        # In another file the same words may be about someone else, and true.
        untrue = lines.facts(f"{current}\n{proposed}")
        forget_lines(subject, untrue, actor=actor, only_in=file)
    elif answer != "current":
        body = lines.without(file.body, lines.facts(current)) if answer == "proposed" else file.body
        store.save(file, admission.tidy(lines.appended(body, proposed)), source=question.source)
    elif question.kind == Question.Kind.CONFIRMATION:
        _confirm(file, set(lines.facts(current)))
    record(actor, "memory.settled", subject, kind=question.kind, answer=answer)


def _confirm(file: File, keys: set[str]) -> None:
    file.set_origins([f._replace(review_on=None) if f.key in keys else f for f in file.facts])
    File.objects.filter(pk=file.pk).update(
        state=File.State.VALID, origins=file.origins, review_on=file.review_on
    )
