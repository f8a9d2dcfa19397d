"""Writers, deletes and stale replays in any order lose nothing and revive nothing."""

from contextlib import suppress
from itertools import count

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from governance.errors import ConflictError, NotFoundError
from memory import writes
from memory.erasure import erasing
from memory.models import File, Question

PATH = "topics/shared.md"
positions = st.integers(0, 5)


def test_interleaved_writers_lose_no_acknowledged_line_and_revive_no_deleted_one(alice):
    actor = alice.actor

    class Surfaces(RuleBasedStateMachine):
        copies = Bundle("copies")
        sent = Bundle("sent")

        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            self.serial = count()
            self.acknowledged, self.removed, self.erased = set(), set(), set()
            self.versions = set()
            self.create()

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def fresh(self):
            return f"fact{next(self.serial)}"

        def held(self):
            return File.objects.get().body.splitlines()

        def create(self):
            first = [self.fresh() for _ in range(3)]
            file = writes.write_file("alice", PATH, "\n".join(first), actor=actor).file
            assert file.version not in self.versions
            self.acknowledged = set(first)

        def put(self, version, lines):
            try:
                writes.write_file("alice", PATH, "\n".join(lines), version=version, actor=actor)
            except ConflictError as error:
                return error.extra["code"] == "conflict"
            return True

        @rule(target=copies)
        def read(self):
            file = File.objects.get()
            return file.version, file.body.splitlines()

        @rule(target=sent, copy=copies, at=positions, drop=st.integers(0, 1), add=st.integers(0, 2))
        def save(self, copy, at, drop, add):
            version, base = copy
            added, dropped = [self.fresh() for _ in range(add)], set(base[at : at + drop])
            lines = [*base[:at], *added, *base[at + drop :]]
            if not self.put(version, lines):
                return multiple()
            self.acknowledged = (self.acknowledged - dropped) | set(added)
            self.removed |= dropped - set(self.held())
            return version, lines

        @rule(request=sent)
        def replay(self, request):
            self.put(*request)

        @rule()
        def append(self):
            line = self.fresh()
            writes.append_text("alice", PATH, line, actor=actor)
            self.acknowledged.add(line)

        @rule(at=positions)
        def forget(self, at):
            if len(held := self.held()) > max(at, 1):
                erasing.forget_lines(alice.subject, [held[at]], actor=actor)
                self.acknowledged.discard(held[at])
                self.erased.add(held[at])

        @rule(whole_subject=st.booleans())
        def delete_and_start_afresh(self, whole_subject):
            self.erased |= self.acknowledged | self.removed
            if whole_subject:
                erasing.erase_subject("alice", actor=actor)
            with suppress(NotFoundError):
                erasing.delete_file("alice", PATH, actor=actor)
            self.create()

        @invariant()
        def nothing_is_lost_doubled_or_revived(self):
            file = File.objects.get()
            held = file.body.splitlines()
            waiting = {line for question in Question.objects.all() for line in question.proposed}
            past = set("\n".join(File.history.values_list("body", flat=True)).splitlines())
            self.versions.add(file.version)
            assert self.acknowledged <= {*held, *waiting}
            assert len(held) == len(set(held))
            assert self.removed.isdisjoint(held)
            assert self.erased.isdisjoint({*held, *waiting, *past})

    run_state_machine_as_test(Surfaces, settings=settings(max_examples=15, stateful_step_count=25))
