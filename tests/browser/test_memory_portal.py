import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.memory.person import Person, every_table
from tests.team import Team

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


def assert_usable(page):
    violations = Axe().run(page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_a_person_on_a_phone_corrects_forgets_settles_downloads_and_erases(
    open_page, live_server, settings, monkeypatch
):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    settings.PUBLIC_URL = live_server.url
    alice = Person(Team("acme"), "alice")
    alice.put("profile.md", "- Lives in Lyon\n- Keeps bees\n", source="Web chat")
    alice.clash("topics/travel.md", "Sits anywhere", "Sits by the window", "Sits on the aisle")
    link, page = alice.link(), open_page(**PHONE)
    blocked = []
    page.on("console", lambda entry: "Security Policy" in entry.text and blocked.append(entry.text))

    page.goto(link)
    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_text("Which is right?")).to_be_visible()
    page.get_by_role("link", name="Edit: Lives in Lyon").tap()
    page.get_by_label("What should it say?").fill("Lives in Ghent")
    assert blocked == []
    assert_usable(page)
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_role("link", name="Edit: Lives in Ghent")).to_be_focused()

    page.get_by_role("searchbox").fill("bee")
    expect(page.get_by_text("Lives in Ghent")).to_be_hidden()
    page.get_by_role("link", name="Forget: Keeps bees").tap()
    page.get_by_role("button", name="Yes, forget it").tap()
    expect(page.get_by_text("Forgotten")).to_be_visible()
    page.get_by_role("button", name="Sits on the aisle").tap()
    expect(page.get_by_text("That is settled")).to_be_visible()
    assert "bees" not in every_table()

    page.get_by_role("link", name="History").tap()
    expect(page.get_by_text("Lives in Lyon").first).to_be_visible()
    assert_usable(page)
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Privacy").tap()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download everything").tap()
    files = json.loads(download.value.path().read_text())["files"]
    assert [file["body"] for file in files] == ["- Lives in Ghent\n", "Sits on the aisle"]
    assert_usable(page)

    page.get_by_role("link", name="Erase everything").tap()
    page.get_by_role("button", name="Yes, erase everything").tap()
    expect(page.get_by_text("2 groups of notes, with all history")).to_be_visible()
    assert_usable(page)
    assert alice.paths() == []


def test_a_link_does_not_work_twice(open_page, live_server, settings):
    settings.PUBLIC_URL = live_server.url
    link, first, second = Person(Team("acme"), "alice").link(), open_page(), open_page()
    for page in (first, second):
        page.goto(link)
    for page, text in ((first, "Nothing yet"), (second, "This link no longer works")):
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text(text)).to_be_visible()
