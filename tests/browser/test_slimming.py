from playwright.sync_api import expect

from charter_client import Bundle
from tests.rules.slimming.library import TARGET, TEXT


def approve_and_merge(page):
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("button", name="Merge", exact=True).click()


def test_a_prompt_goes_from_upload_through_triage_and_slimming_to_production(team, open_page):
    page = open_page(team.pages("admin"))
    page.goto("/import/")
    upload = {"name": "library.md", "mimeType": "text/markdown", "buffer": TEXT.encode()}
    page.get_by_label("File").set_input_files(upload)
    page.get_by_role("button", name="Import").click()
    page.get_by_role("button", name="Go live").click()

    page.get_by_role("link", name="Document").click()
    page.get_by_role("link", name="Triage the rules").click()
    expect(page.get_by_label("secrets and personal data")).to_be_checked()
    page.get_by_label("breaking the law").uncheck()
    page.get_by_role("button", name="propose safety rules").click()
    approve_and_merge(page)

    page.get_by_role("link", name="Slim", exact=True).click()
    page.get_by_label("Target").fill(str(TARGET))
    page.get_by_role("button", name="Propose").click()
    expect(page.get_by_label("Coverage")).to_contain_text("Unknown")
    guards = page.locator("details", has_text="Safety text that moved")
    expect(guards).to_contain_text("illegal purpose")
    guards.get_by_role("button", name="L0").click()
    expect(page.get_by_text("Now in L0")).to_be_visible()
    expect(guards).to_be_hidden()

    page.get_by_role("link", name="Review change").click()
    approve_and_merge(page)
    page.get_by_role("link", name="Promote to production").click()
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_text("Release 3 is live in production")).to_be_visible()

    bundle = Bundle(team.api("agent").get("prompts/library/bundle").json())
    assert "illegal purpose" in bundle.resident
    assert "Printers" not in bundle.resident
    assert "Printers" in bundle.assemble(message="Can I print in colour?").blocks[1].text
