import time
from urllib.parse import urlsplit

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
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


def test_a_member_turns_on_the_second_factor_and_signs_in_with_a_recovery_code(open_page, team):
    user = team.member("author", "ana").user
    user.set_password("plum-kettle-47")
    user.save()

    def past_the_password(start):
        page = open_page()
        page.goto(start)
        page.get_by_label("Username").fill("ana")
        page.get_by_label("Password").fill("plum-kettle-47")
        page.get_by_role("button", name="Sign in").click()
        return page

    page = past_the_password("/accounts/2fa/")
    page.get_by_role("link", name="Turn on").click()
    page.get_by_label("Password").fill("plum-kettle-47")
    page.get_by_role("button", name="Confirm").click()
    key = page.locator("code").inner_text()
    page.get_by_label("code").last.fill(format_hotp_value(hotp_value(key, int(time.time()) // 30)))
    page.get_by_role("button", name="Turn on").click()
    expect(page.get_by_role("heading", name="Recovery codes")).to_be_visible()
    recovery_code = page.locator("code").first.inner_text()
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_text("10 unused recovery codes")).to_be_visible()

    page = past_the_password("/admin/login/")
    page.get_by_label("Code").fill(recovery_code)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="Members")).to_be_visible()


def test_the_frame_works_by_keyboard_asks_before_revoking_and_reports_a_failure(open_page, team):
    api = team.api("admin")
    page = open_page(team.pages("admin"))
    page.goto("/team/tokens")
    page.get_by_role("button", name="Revoke").click()  # Playwright dismisses the question.
    page.evaluate("htmx.ajax('GET', '/nothing')")
    expect(page.get_by_role("alert")).to_contain_text("error 404")
    assert api.get("members").status_code == 200
    page.get_by_role("button", name="acme-admin").press("Enter")
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
