import re
import uuid
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from memory.models import Pass
from memory.portal.urls import urlpatterns
from tests.memory.person import every_table
from tests.team import Pages


def action(pages, verb, text, page="/me/"):
    return re.search(rf'href="([^"]+)"[^>]*aria-label="{verb}: {text}"', pages.get(page).text)[1]


def test_a_link_survives_being_fetched_and_works_once(alice):
    link, first = alice.link(), Pages()
    assert "Acme" in first.get(link).text
    assert first.post(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    assert first.post(link, follow=True).redirect_chain == [("/me/", 302)]
    assert [Pages().get(link).status_code, Pages().post(link).status_code] == [410, 410]


def test_links_and_visits_expire_and_a_link_is_not_a_cookie(alice):
    pages, link = alice.pages(), alice.link()
    forged = Pages()
    forged.cookies["memory_pass"] = link.rpartition("/")[2]
    assert forged.get("/me/").status_code == 403
    assert Pass.objects.get(redeemed=False).expires_at <= timezone.now() + timedelta(minutes=15)
    Pass.objects.update(expires_at=timezone.now())
    assert [pages.get("/me/").status_code, Pages().post(link).status_code] == [403, 410]


def test_signing_out_ends_the_visit(alice):
    pages = alice.pages()
    pages.post("/me/leave")
    assert pages.get("/me/").status_code == 403


def test_no_page_admits_staff_or_strangers(team):
    values = {"uid": uuid.uuid4(), "digest": "a", "question": 1, "secret": "a"}
    admin = team.member("admin").user
    admin.is_superuser = admin.is_staff = True
    admin.save()
    for client in (Pages(), team.pages("admin")):
        for route in urlpatterns:
            url = reverse(
                route.name, kwargs={name: values[name] for name in route.pattern.converters}
            )
            assert client.post(url).status_code in (403, 410), url


def test_writes_need_a_csrf_token(alice):
    pages = Pages(enforce_csrf_checks=True)
    pages.post(alice.link())
    assert [pages.get("/me/erase").status_code, pages.post("/me/erase").status_code] == [200, 403]


def test_facts_show_when_and_where_they_were_learned_and_stay_text(alice):
    alice.put("profile.md", "- Likes <b>tea</b>", source="Web chat")
    alice.patch("profile.md", append="- Runs", source="Phone app")
    page = alice.pages().get("/me/")
    assert re.findall(r"\d{4}, from ([\w ]+)", page.text) == ["Web chat", "Phone app"]
    assert "Likes &lt;b&gt;tea" in page.text
    assert "unsafe" not in page["Content-Security-Policy"]
    assert "no-store" in page["Cache-Control"]


def test_a_correction_keeps_the_list_mark_and_shows_in_history(alice):
    alice.put("profile.md", "- Lives in Lyon\n- Runs\n")
    pages = alice.pages()
    edit = action(pages, "Edit", "Lives in Lyon")
    pages.post(edit, {"text": "Lives in\r\nGhent"})
    assert alice.body("profile.md") == "- Lives in Ghent\n- Runs\n"
    assert pages.post(edit, {"text": "Again"}).status_code == 404

    pages.post(action(pages, "Forget", "Lives in Lyon", "/me/history"))
    assert "lyon" not in every_table()
    assert alice.body("profile.md") == "- Lives in Ghent\n- Runs\n"


@pytest.mark.parametrize("text", ["...", "My password is " + "hunter2!x"])
def test_a_refused_correction_keeps_what_was_typed(alice, text):
    alice.put("profile.md", "Runs")
    pages = alice.pages()
    page = pages.post(action(pages, "Edit", "Runs"), {"text": text}).text
    assert f">{text}</textarea>" in page
    assert 'role="alert"' in page
    assert alice.body("profile.md") == "Runs"


def test_one_subject_cannot_reach_the_facts_of_another(alice, bob):
    alice.put("profile.md", "Runs")
    forget = action(alice.pages(), "Forget", "Runs")
    assert [bob.pages().get(forget).status_code, bob.pages().post(forget).status_code] == [404, 404]


def test_the_subject_may_put_back_what_a_surface_may_not(alice):
    alice.put("profile.md", "Runs\nSwims")
    pages = alice.pages()
    pages.post(action(pages, "Forget", "Swims"))
    assert alice.patch("profile.md", append="Swims").status_code == 409
    pages.post("/me/add", {"text": "Swims"})
    assert alice.body("profile.md") == "Runs\nSwims"


def test_search_shows_matching_facts_only(alice):
    alice.put("profile.md", "Runs\nKeeps bees")
    pages = alice.pages()
    found = pages.post("/me/", {"q": "bee"}).text
    assert ("Keeps bees" in found, "Runs" in found) == (True, False)
    assert "Nothing remembered matches" in pages.post("/me/", {"q": "volcano"}).text


def test_a_pause_stops_new_facts_and_outlasts_an_erasure(alice):
    alice.put("profile.md", "Runs\nSwims")
    pages = alice.pages()
    pages.post("/me/pause", {"paused": "yes"})
    assert alice.patch("profile.md", append="Knits").json()["code"] == "paused"
    assert alice.replace("profile.md", "\nSwims", "").status_code == 200
    pages.post("/me/erase")
    assert pages.get("/me/").status_code == 403
    assert alice.put("profile.md", "Knits").status_code == 409
    alice.pages().post("/me/pause", {"paused": "no"})
    assert alice.put("profile.md", "Knits").status_code == 201


def test_the_download_holds_history_questions_and_accesses(alice):
    alice.clash("profile.md", "In Lyon", "In Ghent", "In Oslo")
    copy = alice.pages().post("/me/download").json()
    [file] = copy["files"]
    assert [version["body"] for version in file["history"]] == ["In Lyon", "In Ghent"]
    assert (file["questions"][0]["proposed"], copy["accesses"][0]["who"]) == (["In Oslo"], "agent")


def test_all_about_one_person_can_be_forgotten_at_once(alice):
    alice.put("profile.md", "Runs")
    alice.put("people/ines.md", "Keeps bees\nLives in Porto")
    pages = alice.pages()
    forget = action(pages, "Forget all", "Ines")
    assert "Keeps bees" in pages.get(forget).text
    pages.post(forget)
    assert alice.paths() == ["profile.md"]


def test_a_fact_is_shown_without_its_markdown(alice):
    alice.put("profile.md", "- **Sister:** [[people/Ines.md]]")
    assert "Sister: Ines" in alice.pages().get("/me/").text


def test_a_correction_shows_no_markdown_and_keeps_its_links(alice):
    alice.put("profile.md", "- Cooks with [[people/Ines.md]]")
    pages = alice.pages()
    edit = action(pages, "Edit", "Cooks with Ines")
    assert ">Cooks with Ines</textarea>" in pages.get(edit).text
    pages.post(edit, {"text": "Bakes with Ines"})
    assert alice.body("profile.md") == "- Bakes with [[people/Ines.md]]"


def test_a_correction_links_whole_names_only(alice):
    alice.put("profile.md", "Cooks with [[people/Ann.md]] and [[people/Ann Lee.md]]")
    pages = alice.pages()
    edit = action(pages, "Edit", "Cooks with Ann and Ann Lee")
    pages.post(edit, {"text": "Anna, Ann Lee, 和Ann"})
    assert alice.body("profile.md") == "Anna, [[people/Ann Lee.md]], 和[[people/Ann.md]]"


def test_forgetting_says_where_else_the_same_words_go(alice):
    for name in ("Ines", "Tom"):
        alice.put(f"people/{name}.md", "Keeps bees")
    pages = alice.pages()
    assert "also under Tom" in pages.get(action(pages, "Forget", "Keeps bees")).text


def test_a_used_link_leads_back_only_for_whoever_is_signed_in(alice):
    link, pages = alice.link(), Pages()
    pages.post(link)
    assert ['href="/me/"' in client.get(link).text for client in (pages, Pages())] == [True, False]


def test_a_last_resort_error_leads_back_to_the_subjects_pages_without_jargon(db):
    browser = Pages(enforce_csrf_checks=True)
    for reply, status in ((browser.get("/me/nothing"), 404), (browser.post("/me/add"), 403)):
        assert reply.status_code == status
        assert 'href="/me/"' in reply.text
        assert "Charter" not in reply.text
        assert "CSRF" not in reply.text
