"""What the host application fixed when it connected. No tool argument can change it."""

from contextvars import ContextVar
from dataclasses import dataclass, replace

from governance.errors import InvalidError
from governance.roles import Actor
from routing.delivery.pointer import Pointer, Wanted, find
from rules.models import Prompt


@dataclass(frozen=True)
class Connection:
    actor: Actor
    wanted: Wanted
    subject: str

    def pointer(self) -> Pointer:
        return find(self.actor, replace(self.wanted, slug=self.wanted.slug or self._only_prompt()))

    def _only_prompt(self) -> str:
        prompts = Prompt.objects.visible_to(self.actor).filter(archived_at=None)
        slugs = list(prompts.values_list("slug", flat=True)[:2])
        if len(slugs) != 1:
            raise InvalidError("This connection names no prompt. Add ?prompt=NAME to its address.")
        return slugs[0]


current: ContextVar[Connection] = ContextVar("connection")
