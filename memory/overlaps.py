"""Pointing out that a new line repeats or contradicts another file."""

from dataclasses import dataclass
from itertools import islice

from memory import claims, lines
from memory.models import File

MAX_CHECKED = 50
MAX_REPORTED = 5


@dataclass(frozen=True)
class Overlap:
    relation: str
    line: str
    other_path: str
    other_line: str
    home: str

    def __str__(self) -> str:
        return (
            f'"{self.line}" is {self.relation} in {self.other_path} ("{self.other_line}"). '
            f"Keep the fact in {self.home} alone, and write [[{self.home}]] elsewhere."
        )


def find_overlaps(file: File, new_facts: dict[str, str]) -> list[Overlap]:
    new = {claim.about: claim for claim in islice(claims.claims(file.path, new_facts), MAX_CHECKED)}
    if not new:
        return []
    wanted = set(map(str, new))
    others = [
        pk
        for pk, held in File.objects.filter(subject=file.subject).values_list("pk", "claims")
        if pk != file.pk and not wanted.isdisjoint(held.split())
    ][:MAX_REPORTED]
    if not others:
        return []
    found = (
        Overlap(relation, ours.line, path, theirs.line, claims.home(ours.line, path, file.path))
        for path, body in File.objects.filter(pk__in=others).values_list("path", "body")
        for theirs in claims.claims(path, lines.facts(body))
        if (ours := new.get(theirs.about)) and (relation := ours.relation(theirs))
    )
    return list(islice(found, MAX_REPORTED))
