from governance.demo import Demo
from governance.models import AuditEvent
from memory import demo, upkeep
from tests.memory.person import Person
from tests.team import Pages


def test_staff_see_counts_and_no_contents_ids_or_other_tenants(team, other_team):
    Person(team, "zq-id").clash("people/zq-path.md", "zq one", "zq two", "zq three")
    for person in (Person(team, "zq-gone"), Person(other_team, "bob")):
        person.put("profile.md", "Runs")
    Person(team, "zq-gone").erase()
    page = team.pages("viewer").get("/memory/")
    totals = page.context["totals"]
    assert (totals["files"], totals["bytes"], totals["conflicts"]) == (1, 6, 1)
    assert page.context["chart"]["series"][0]["data"][-1] == 3
    assert (page.context["page"].paginator.count, "subject.erased" in page.text) == (1, True)
    assert not [text for text in ("zq-id", "zq-gone", "zq-path", "zq two") if text in page.text]


def test_an_export_needs_a_reason_which_only_the_subject_sees(alice):
    alice.put("profile.md", "Keeps bees")
    admin = alice.team.pages("admin")
    assert "bees" not in admin.post("/memory/export", {"subject": "alice", "reason": " "}).text
    copy = admin.post("/memory/export", {"subject": "alice", "reason": "Her letter of 3 May"})
    assert copy.json()["files"][0]["body"] == "Keeps bees"
    privacy = alice.pages().get("/me/privacy").text
    assert "acme-admin took a copy" in privacy
    assert "Her letter of 3 May" in privacy
    assert AuditEvent.objects.get(action="subject.exported").details == {}


def test_an_admin_erases_by_id_and_is_told_of_a_miss(alice):
    alice.put("profile.md", "Keeps bees")
    admin = alice.team.pages("admin")
    assert "Nothing is held" in admin.post("/memory/erase", {"subject": "Alice", "sure": "on"}).text
    admin.post("/memory/erase", {"subject": "alice"})
    assert alice.paths() == ["profile.md"]
    admin.post("/memory/erase", {"subject": "alice", "sure": "on"})
    assert alice.paths() == []


def test_an_admin_sets_and_clears_the_retention_period(team):
    admin = team.pages("admin")
    for sent, kept in (("90", 90), ("0", 90), ("", None)):
        admin.post("/memory/retention", {"days": sent})
        assert upkeep.retention_days(team.tenant.pk) == kept


def test_the_demo_prints_a_link_to_a_person_with_a_question(alice):
    admin = alice.team.actor("admin")
    cast = Demo(admin, admin, admin, alice.actor, alice.api.token, "")
    demo.build(cast)
    page = Pages().post(list(demo.hint(cast))[-1].strip(), follow=True).text
    assert "Lives in Ghent" in page
    assert "Which is right?" in page
