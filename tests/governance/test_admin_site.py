import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from governance.models import Job, Member
from governance.web.site import TenantAdmin, site


@pytest.fixture
def jobs(team, other_team):
    return [
        Job.objects.create(tenant=each.tenant, title=f"Checking {each.tenant.slug}-prompt")
        for each in (team, other_team)
    ]


def test_search_finds_only_the_tenants_rows(team, jobs):
    reply = team.pages("admin").get(reverse("admin:governance_job_changelist"), {"q": "Checking"})
    assert list(reply.context["cl"].result_list) == jobs[:1]


@pytest.mark.parametrize("view", ["change", "history"])
def test_another_tenants_row_answers_like_a_missing_one(team, jobs, view):
    pages = team.pages("admin")
    own, foreign, missing = (
        pages.get(reverse(f"admin:governance_job_{view}", args=[pk]), follow=True)
        for pk in (jobs[0].pk, jobs[1].pk, 0)
    )
    assert "acme-prompt" in own.text
    assert "globex-prompt" not in foreign.text
    assert foreign.redirect_chain == missing.redirect_chain


def test_autocomplete_offers_only_the_tenants_rows(team, other_team, monkeypatch):
    class MemberAdmin(TenantAdmin):
        search_fields = ordering = ["user__username"]

    url = reverse("admin:autocomplete")
    monkeypatch.setitem(site._registry, Member, MemberAdmin(Member, site))
    other_team.member("admin")
    query = {"app_label": "governance", "model_name": "token", "field_name": "owner", "term": "adm"}
    results = team.pages("admin").get(url, query).json()["results"]
    assert [result["text"] for result in results] == ["acme-admin"]


@pytest.mark.parametrize("view", ["change", "delete"])
def test_even_a_superuser_cannot_write_through_the_admin(team, jobs, view):
    pages = team.pages("admin")
    User.objects.update(is_staff=True, is_superuser=True)
    url = reverse(f"admin:governance_job_{view}", args=[jobs[0].pk])
    assert pages.post(url, {"post": "yes", "title": "Changed"}).status_code == 403


@pytest.mark.parametrize("model", ["governance_job", "rules_prompt", "rules_rule", "rules_change"])
def test_an_empty_list_says_how_to_fill_it_unless_it_was_searched(team, model):
    pages, url = team.pages("admin"), reverse(f"admin:{model}_changelist")
    reply = pages.get(url)
    assert f"yet. {reply.context['cl'].model_admin.how_to_fill}" in reply.text
    assert "Nothing matches." in pages.get(url, {"q": "absent"}).text
