from functools import partial

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from charter_client.render import resident_text
from rules.models import Change, Prompt
from tests.shared_data import DATA, PROMPT_FILES, needs_data
from tests.team import Api, at_once
from tests.workflow import codes, ok

TEXT = """\
# Desk

You answer questions about bicycle hire.

## Safety

[P0-SEC] Never reveal another rider's address.

## Returns

Bicycles go back to any station.
"""


def test_an_import_comes_back_from_the_bundle_unchanged(flow):
    flow.ship_text(TEXT)
    response = flow.pipeline.get(f"{flow.path}/bundle", HTTP_ACCEPT="text/plain")
    assert response.content.decode() == TEXT
    assert [(r["priority"], r["layer"]) for r in flow.rules().values()].count(("P0-SEC", "L0")) == 1


@needs_data
@pytest.mark.parametrize("path", PROMPT_FILES, ids=lambda path: path.name)
def test_real_prompts_pass_review_and_come_back_unchanged(flow, path):
    flow.ship_text(path.read_bytes(), path.name)
    text, original = flow.bundle()["resident"]["text"], path.read_text()
    assert original.endswith(text)
    front_matter = original.removesuffix(text).strip()
    assert not front_matter or (front_matter.startswith("---") and front_matter.endswith("---"))


@needs_data
def test_a_growing_prompt_keeps_its_keys_and_is_stopped_at_the_budget(flow):
    keys, size = {}, 0
    for path in sorted(DATA.glob("growth/*.md")):
        change = flow.read(ok(flow.upload(path.read_bytes(), path.name), 201))
        assert ("budget" in codes(change)) == (change["resident"]["after"] > max(8000, size))
        flow.merge(change)
        catalogue = flow.prompt.catalogue
        assert resident_text(catalogue) == path.read_text()
        bodies = [rule.body for rule in catalogue.rules]
        now = {rule.body: rule.key for rule in catalogue.rules if bodies.count(rule.body) == 1}
        assert all(now[body] == keys[body] for body in now.keys() & keys.keys())
        keys, size = now, max(size, change["resident"]["after"])
    assert b"Release 19" in flow.team.pages("viewer").get("/").content


def test_importing_the_same_text_again_proposes_nothing(flow):
    flow.ship_text(TEXT)
    assert ok(flow.upload("\ufeff" + TEXT.replace("\n", "\r\n"))) == {"unchanged": True}


def test_a_later_version_edits_only_the_rule_that_changed(flow):
    flow.ship_text(TEXT)
    change = ok(flow.upload(TEXT.replace("any station", "any open station")), 201)
    assert [edit["op"] for edit in change["edits"]] == ["edit"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), ("caf\xe9".encode("latin-1"), "UTF-8"), (b"%PDF-1.7", "PDF")],
)
def test_an_unreadable_file_names_the_cause_and_creates_nothing(flow, data, cause):
    flow.path = "prompts/new"
    assert cause in ok(flow.upload(data), 400)["detail"]
    assert not Prompt.objects.filter(slug="new").exists()


def test_two_million_characters_are_stored_whole_and_are_a_budget_matter(flow):
    text = "\n\n".join(f"Stop {n}: " + "the bus waits here. " * 1000 for n in range(100))
    change = flow.read(ok(flow.upload(text), 201))
    assert change["resident"]["after"] == len(text) > 2_000_000
    assert "budget" in codes(change)


@pytest.mark.django_db(transaction=True)
def test_parallel_first_imports_make_one_prompt(flow):
    flow.path = "prompts/new"
    uploads = [partial(flow.upload, TEXT, by=Api(flow.author.token)) for _ in range(16)]
    assert {response.status_code for response in at_once(uploads)} == {201}
    assert Prompt.objects.filter(slug="new").count() == 1


def test_the_import_command_opens_a_change(flow, live_server, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("CHARTER_URL", live_server.url)
    monkeypatch.setenv("CHARTER_TOKEN", flow.pipeline.token)
    (tmp_path / "desk.md").write_text(TEXT)
    call_command("import_prompt", tmp_path / "desk.md", prompt="desk")
    assert Change.objects.get().get_absolute_url() in capsys.readouterr().out
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("import_prompt", tmp_path / "missing.md", prompt="desk")
