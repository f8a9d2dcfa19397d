import shutil
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from rules.models import Change

PROMPT = "# Shop\n\nGreet people by name.\n\n[P0-SEC] Never share an address.\n\n- Be brief.\n"
ANSWERS = {"necessity": "Every turn.", "effectiveness": "Tried.", "retirement": "Never."}

pytestmark = pytest.mark.django_db(transaction=True)


def charter(*arguments):
    out = StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue()


def merge(api, change_id):
    path = f"changes/{change_id}"
    revision = api.patch(path, {"answers": ANSWERS}).json()["revision"]
    api.post(f"{path}/approve", {"revision": revision})
    reply = api.post(f"{path}/merge")
    assert reply.status_code == 200, reply.json()


def open_change():
    return Change.objects.get(state="open")


def bundle(api):
    return api.get("prompts/shop/bundle?environment=staging").json()


@pytest.fixture
def admin(team):
    api = team.api("admin")
    file = SimpleUploadedFile("shop.md", PROMPT.encode())
    merge(api, api.post("prompts/shop/import", {"file": file}, format="multipart").json()["id"])
    return api


@pytest.fixture
def folder(admin, team, live_server, monkeypatch, tmp_path):
    monkeypatch.setenv("CHARTER_URL", live_server.url)
    monkeypatch.setenv("CHARTER_TOKEN", team.token("pipeline"))
    assert "release 1" in charter("export", "shop", tmp_path)
    return tmp_path


def test_an_untouched_export_proposes_nothing(folder):
    assert "Nothing to propose" in charter("push", folder)


def test_pushing_twice_opens_one_change_with_the_folders_edit_only(folder, admin):
    edit = {"op": "edit", "rule": {"key": "shop.greet-people-by-name", "body": "Say hello."}}
    change = admin.post("prompts/shop/changes", {"title": "Greet", "edits": [edit]})
    merge(admin, change.json()["id"])
    file = folder / "rules/shop.brief.md"
    file.write_text(file.read_text().replace("Be brief.", "Be thorough."))
    charter("push", folder)
    charter("push", folder)
    assert [(e.key, e.after.body) for e in open_change().edits] == [
        ("shop.brief", "- Be thorough.")
    ]


def rewrite(folder, old, new):
    file = folder / "rules/shop.brief.md"
    file.write_text(file.read_text().replace(old, new))
    return charter("push", folder)


def test_undoing_a_merged_push_in_the_same_folder_is_proposed(folder, admin):
    rewrite(folder, "Be brief.", "Be thorough.")
    merge(admin, open_change().pk)
    assert "Nothing to propose" in charter("push", folder)
    rewrite(folder, "Be thorough.", "Be brief.")
    merge(admin, open_change().pk)
    assert bundle(admin)["resident"]["text"] == PROMPT


def test_a_merged_push_is_not_replayed_over_later_work(folder, admin):
    rewrite(folder, "Be brief.", "Be thorough.")
    merge(admin, open_change().pk)
    edit = {"op": "edit", "rule": {"key": "shop.brief", "body": "- Be exact."}}
    change = admin.post("prompts/shop/changes", {"title": "Exact", "edits": [edit]})
    merge(admin, change.json()["id"])
    assert "Nothing to propose" in charter("push", folder)


def test_another_folder_of_the_same_export_undoes_nothing(folder, admin, tmp_path_factory):
    other = shutil.copytree(folder, tmp_path_factory.mktemp("other") / "shop")
    rewrite(folder, "Be brief.", "Be thorough.")
    merge(admin, open_change().pk)
    assert "Nothing to propose" in charter("push", other)


def test_a_later_push_replaces_one_that_is_still_open(folder):
    rewrite(folder, "Be brief.", "Be thorough.")
    rewrite(folder, "Be thorough.", "Be exact.")
    assert [edit.after.body for edit in open_change().edits] == ["- Be exact."]
    rewrite(folder, "Be exact.", "Be brief.")
    assert not Change.objects.filter(state="open").exists()


def test_a_deleted_file_is_a_retirement_and_a_new_one_an_addition(folder):
    (folder / "rules/shop.brief.md").unlink()
    (folder / "rules/thanks.md").write_text("Thank the customer.\n")
    charter("push", folder)
    assert {e.key: e.op for e in open_change().edits} == {"shop.brief": "retire", "thanks": "add"}


def test_an_export_fills_an_empty_tenant_through_review(folder, admin, other_team, monkeypatch):
    other = other_team.api("admin")
    monkeypatch.setenv("CHARTER_TOKEN", other.token)
    charter("push", folder)
    assert other.get("prompts/shop/rules").json()["results"] == []
    merge(other, open_change().pk)
    assert bundle(other)["fingerprint"] == bundle(admin)["fingerprint"]
    assert bundle(other)["resident"]["text"] == PROMPT
    assert "Nothing to propose" in charter("push", folder)


def test_an_export_from_before_the_first_release_retires_nothing(folder, admin, tmp_path_factory):
    file = SimpleUploadedFile("late.md", PROMPT.encode())
    change = admin.post("prompts/late/import", {"file": file}, format="multipart").json()
    early = tmp_path_factory.mktemp("early")
    assert "no release yet" in charter("export", "late", early)
    merge(admin, change["id"])
    assert "Nothing to propose" in charter("push", early)


def test_a_faulty_folder_proposes_nothing(folder):
    (folder / "rules/new.md").write_text("---\npriority: P9\n---\nHi.")
    with pytest.raises(CommandError, match="priority"):
        charter("push", folder)
    assert not Change.objects.filter(state="open").exists()
