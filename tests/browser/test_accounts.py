from urllib.parse import urlsplit

from playwright.sync_api import expect

from governance.accounts.operator import setup_link
from governance.models import Tenant
from tests.team import Api


def fill_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("plum-kettle-47")


def test_the_first_admin_sets_up_switches_tenant_and_invites_a_colleague(open_page):
    Tenant.objects.create(slug="demo", name="Demo", is_demo=True)
    admin = open_page()
    admin.goto(urlsplit(setup_link()).path)
    fill_account(admin, "ana")
    admin.get_by_label("Team name").fill("Acme")
    admin.get_by_role("button", name="Start").click()
    expect(admin.get_by_role("button", name="Switch to Acme")).to_be_visible()
    admin.get_by_text("unfold_more").first.click()
    with admin.expect_navigation():
        admin.get_by_role("link", name="Acme").click()
    expect(admin.get_by_role("button", name="Switch to Acme")).to_be_hidden()

    admin.get_by_role("link", name="Members").click()
    admin.get_by_role("button", name="Invite").click()
    colleague = open_page()
    colleague.goto(urlsplit(admin.locator("#shown-once").inner_text()).path)
    fill_account(colleague, "ben")
    colleague.get_by_role("button", name="Join").click()

    colleague.get_by_role("link", name="Tokens").click()
    colleague.get_by_label("Name").fill("laptop")
    colleague.get_by_role("button", name="Issue").click()
    members = Api(colleague.locator("#shown-once").inner_text()).get("members").json()["results"]
    assert [(m["name"], m["role"]) for m in members] == [("ana", "admin"), ("ben", "author")]


def test_the_api_page_renders_under_the_content_security_policy(open_page):
    page, complaints = open_page(), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    assert "script-src" in page.goto("/api/docs").headers["content-security-policy"]
    expect(page.get_by_text("/api/v1/audit")).to_be_visible(timeout=30_000)
    assert complaints == []
