from axe_playwright_python.sync_playwright import Axe

from tests.workflow import add, edit

PAGES = ["/", "/prompts/support/", "/prompts/support/releases/", "/prompts/support/health/"]
INK = "Chart.getChart(document.querySelector('canvas')).data.datasets[0].borderColor"


def set_theme(page, theme):
    page.evaluate("theme => Alpine.$data(document.documentElement).switchTheme(theme)", theme)
    page.locator(f"html.{theme}").wait_for()


def test_the_main_pages_are_accessible_and_fit_a_phone_in_both_themes(flow, team, open_page):
    flow.ship(add("refunds", "Always offer a refund."), add("time", "Today is 2024-05-15."))
    flow.ship(edit("refunds", body="Always offer a full refund."))
    change = flow.propose(add("no-refunds", "Never offer a full refund."))
    reviewer = team.pages("reviewer")
    # The first visit starts the checks, and a page that waits for them reloads itself.
    reviewer.get("/prompts/support/health/")
    assert "every 700ms" not in reviewer.get("/prompts/support/health/").text
    page = open_page(reviewer, viewport={"width": 390, "height": 800})
    axe = Axe()
    for path in [*PAGES, f"/changes/{change['id']}/"]:
        page.goto(path)
        page.add_style_tag(content="* { transition: none !important }")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        for theme in ("light", "dark"):
            set_theme(page, theme)
            assert [v["id"] for v in axe.run(page).response["violations"]] == [], (path, theme)

    page.goto("/")
    set_theme(page, "light")
    light = page.evaluate(INK)
    set_theme(page, "dark")
    assert page.evaluate(INK) != light
