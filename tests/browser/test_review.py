from playwright.sync_api import expect

from tests.workflow import add, ok


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_one_person_takes_their_prompt_to_production_in_four_clicks(team, open_page, tmp_path):
    text = "\n\n".join(f"Platform {n} is for {'trains ' * 70}only." for n in range(20)) + "\n"
    (tmp_path / "station.md").write_text(text)
    page = open_page(team.pages("admin"))
    page.goto("/")
    page.get_by_role("link", name="Import a prompt").click()
    page.get_by_label("File").set_input_files(tmp_path / "station.md")
    press(page, "Import")
    expect(page.get_by_text("over the budget of 8,000")).to_be_visible()
    press(page, "Go live")

    expect(page.get_by_text("Production is on release 1")).to_be_visible()
    expect(page.get_by_text("self-approved")).to_be_visible()
    assert ok(team.api("pipeline").get("prompts/station/bundle"))["resident"]["text"] == text


def test_author_reviewer_and_admin_take_an_over_budget_change_live(flow, open_page):
    flow.ship(add("tone", "Be kind."), add("filler", "x" * 7980))
    author = open_page(flow.team.pages("author"))
    author.goto("/prompts/support/")
    author.get_by_role("link", name="Edit tone").click()
    expect(author.locator("#meter")).to_contain_text("Within the budget")
    author.get_by_label("Text").fill("Be kind to every caller, always.")
    expect(author.locator("#meter")).to_contain_text("14 over the budget")
    press(author, "Propose")
    expect(author.locator("ins")).to_contain_text("to every caller")
    for question in ("Must it be resident?", "What shows that it works?", "When can it go?"):
        author.get_by_label(question).fill("As the support team agreed.")
    press(author, "Save answers")
    expect(author.get_by_role("button", name="Merge")).to_be_disabled()

    reviewer = open_page(flow.team.pages("reviewer"))
    reviewer.goto("/")
    reviewer.get_by_role("link", name="Edit tone").first.click()
    press(reviewer, "Approve")
    expect(reviewer.locator("#needs")).to_contain_text("ask an admin for an exception")

    admin = open_page(flow.team.pages("admin"))
    admin.goto(author.url)
    admin.get_by_text("Grant an exception", exact=True).click()
    admin.get_by_label("Reason for the exception").fill("The filler goes next month.")
    press(admin, "Grant the exception")
    expect(admin.get_by_text("Ready to merge")).to_be_visible()

    author.reload()
    press(author, "Merge")
    expect(author.get_by_text("A reviewer can promote it")).to_be_visible()
    reviewer.reload()
    reviewer.get_by_role("link", name="Promote to production").click()
    expect(reviewer.locator("ins")).to_contain_text("to every caller")
    press(reviewer, "Promote")
    expect(reviewer.get_by_text("Release 2 is live in production")).to_be_visible()
    assert flow.bundle()["resident"]["text"].startswith("Be kind to every caller")
