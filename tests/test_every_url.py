"""Every URL, tried as nobody, as each role and as another tenant.

Each `tests/**/url_table.py` has `table(team)`, which makes what its URLs need and returns their
`Access` rows, and may list in `UNLISTED` name prefixes that other tests cover.
"""

from importlib import import_module
from pathlib import Path

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse

from governance.api.problems import API_PATHS
from governance.web.site import site
from tests.team import Api, Pages, Team
from tests.url_access import MEMBERS, TOKENS

ROOT = Path(__file__).parent.parent
TABLES = {
    ".".join(path.relative_to(ROOT).parts[1:-1]): import_module(
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
    )
    for path in sorted(ROOT.glob("tests/**/url_table.py"))
}


def url_names(patterns):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern.name or str(pattern.pattern)
        elif pattern.namespace != site.name:
            yield from url_names(pattern.url_patterns)


def admin_lists():
    return {f"admin:{m._meta.app_label}_{m._meta.model_name}_changelist" for m in site._registry}


def send(client, access, url):
    with transaction.atomic():
        response = getattr(client, access.method)(url, access.data)
        transaction.set_rollback(True)
    assert response.status_code < 500, url
    return response


def turned_away(response):
    to_sign_in = "login/" in response.get("Location", "")
    return response.status_code in (401, 403) or to_sign_in


@pytest.mark.django_db
def test_every_url_is_in_a_table():
    listed = {a.name for n, t in enumerate(TABLES.values()) for a in t.table(Team(f"team{n}"))}
    elsewhere = tuple(p for table in TABLES.values() for p in getattr(table, "UNLISTED", ()))
    names = {*url_names(get_resolver().url_patterns), *admin_lists()}
    assert {name for name in names - listed if not name.startswith(elsewhere)} == set()


@pytest.mark.parametrize("app", TABLES)
def test_each_url_admits_the_listed_roles_and_no_other_tenant(app, team, other_team):
    rows = TABLES[app].table(team)
    tokens = {role: team.api(role) for role in TOKENS} | {"anonymous": Api("")}
    sessions = {role: team.pages(role) for role in MEMBERS} | {"anonymous": Pages()}
    wrong = []
    for access in rows:
        url = reverse(access.name, kwargs=access.kwargs)
        is_api = url.startswith(API_PATHS)
        for role, client in (tokens if is_api else sessions).items():
            response = send(client, access, url)
            admitted = not turned_away(response) and response.status_code not in (404, 405)
            if admitted != (role in access.allowed):
                wrong.append((access.name, access.method, role, response.status_code))
        if access.kwargs and access.owned:
            role = "admin" if "admin" in access.allowed else min(access.allowed)
            stranger = other_team.api(role) if is_api else other_team.pages(role)
            if (status := send(stranger, access, url).status_code) != 404:
                wrong.append((access.name, access.method, "another tenant", status))
    assert wrong == []
