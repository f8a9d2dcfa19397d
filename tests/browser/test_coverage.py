from playwright.sync_api import expect

from tests.workflow import add, edit

SHEET = "Request;Rules\r\nCan my dog come?;pets\r\nCan my cat come?;pets\r\n".encode("utf-8-sig")


def test_uploaded_samples_show_a_miss_that_one_click_teaches(transactional_db, flow, open_page):
    flow.ship(add("tone"), add("pets", "Animals ride in the basket."))
    page = open_page(flow.team.pages("author"))
    page.goto("/prompts/support/cases/")
    page.get_by_role("link", name="Upload").click()
    file = {"name": "cases.csv", "mimeType": "text/csv", "buffer": SHEET}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Added 2 cases.")).to_be_visible()

    change = flow.propose(edit("pets", layer="L3", triggers=["dog"]))
    page.goto(f"/changes/{change['id']}/")
    expect(page.get_by_text("Coverage drops from 100.0% to 50.0%")).to_be_visible()

    savings = page.get_by_role("region", name="Savings")
    savings.get_by_label("Cache hit rate").fill("0.5")
    savings.get_by_label("Cache hit rate").blur()
    expect(savings).to_contain_text("50% of turns")

    coverage = page.get_by_role("region", name="Coverage")
    expect(coverage).to_contain_text("Can my cat come?")
    coverage.get_by_role("button", name="Add as an example").click()
    expect(coverage).to_contain_text("Left out, as examples or triggers: 1")
    expect(page.get_by_text("Coverage drops")).to_have_count(0)
