from playwright.sync_api import expect

from tests.routing.shop import ship_shop
from tests.workflow import edit


def test_an_author_prices_a_change_tries_it_and_saves_a_sample(flow, team, open_page):
    ship_shop(flow)
    change = flow.propose(edit("voice-style", body="Speak in short sentences."))
    page = open_page(team.pages("author"))
    page.goto(f"/changes/{change['id']}/")
    expect(page.get_by_text("lost from scenarios onwards")).to_be_visible()
    page.get_by_text("Model and price").click()
    page.get_by_label("Price of a million input tokens").fill("0")
    page.get_by_label("Price of a million input tokens").press("Tab")
    expect(page.locator("#cache-cost strong")).to_have_text(["0.00", "0.00"])

    page.get_by_role("link", name="Try it in the playground").click()
    page.get_by_label("Message", exact=True).fill("The battery is swollen")
    page.get_by_label("Entry point").select_option("phone")
    page.get_by_role("button", name="Assemble").click()
    expect(page.get_by_text("matches swollen")).to_be_visible()
    scenarios = page.locator(".part", has_text="Chosen by the entry point")
    expect(scenarios).to_contain_text("Speak in short sentences.")

    page.get_by_label("Release or change").select_option("release-1")
    expect(scenarios).to_contain_text("Use no Markdown.")
    page.get_by_role("button", name="Save as a sample").click()
    expect(page.get_by_text("Saved as a sample")).to_be_visible()
    assert flow.prompt.cases.get().message == "The battery is swollen"
