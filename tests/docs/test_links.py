from urllib.parse import urlsplit

import pytest

from tests.docs.manual import PAGES, ROOT, anchors, links


def leads_somewhere(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / url.path if url.path else page
    return target.exists() and (not url.fragment or url.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_within_the_repository_leads_to_a_file_and_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
    assert pages - set(links(ROOT / "README.md")) == set()
