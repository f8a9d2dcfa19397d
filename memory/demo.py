"""The demo's made-up end user."""

from collections.abc import Iterator
from contextlib import suppress

from governance.demo import Demo
from governance.errors import ConflictError
from memory.portal.passes import issue_link
from memory.writes import append_text, replace_text, write_file

SUBJECT = "sam"
FILES = {
    "profile.md": "- Name is Sam Okafor\n- Lives in Lyon\n- Works as a product designer\n",
    "preferences.md": "- Likes short answers, with the steps numbered\n- Prefers e-mail to calls\n",
    "areas/kitchen-renovation.md": (
        "- Is renovating the kitchen with [[people/Ines.md]]\n- Chose oak worktops\n"
    ),
    "people/Ines.md": "- Ines is Sam's sister\n- Is allergic to peanuts\n",
    "topics/travel.md": "- Takes the train when the trip is under six hours\n- Seat: window\n",
}


def build(demo: Demo) -> None:
    agent = demo.agent
    for path, body in FILES.items():
        write_file(SUBJECT, path, body, source="Web chat", actor=agent)
    replace_text(SUBJECT, "profile.md", "Lyon", "Ghent", source="Phone app", actor=agent)
    append_text(
        SUBJECT, "profile.md", "- Has a beagle called Miso", source="Phone app", actor=agent
    )
    # Two surfaces change one line from the same version, which leaves Sam a question.
    path = "topics/travel.md"
    with suppress(ConflictError):
        for source, seat in (("Web chat", "aisle"), ("Phone app", "window, facing forward")):
            body = FILES[path].replace("window", seat)
            write_file(SUBJECT, path, body, version=1, source=source, actor=agent)


def hint(demo: Demo) -> Iterator[str]:
    yield "See what the assistant remembers about Sam, as Sam would (works once, for 15 minutes):"
    yield f"  {issue_link(SUBJECT, actor=demo.agent).url}"
