from datetime import timedelta

from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from routing.traces.charts import chart_of
from routing.traces.intake import send_traces
from routing.traces.metrics import Metric
from rules.evaluation.models import Run
from rules.models import Move
from tests.routing.traces.traffic import ago, judge, metrics, send, trace, usage
from tests.workflow import Workflow, add, ok

RATES = ("cache_hit_rate", "adherence", "out_of_bounds_rate")


def finished_run(flow, kind, passed, failed, at):
    prompt = flow.prompt
    Run.objects.create(
        cap=100,
        prompt=prompt,
        release=prompt.head,
        kind=kind,
        passed=passed,
        failed=failed,
        ended_at=at,
    )


def test_no_data_is_null_and_never_zero(team):
    flow = Workflow(team, "new")
    assert {metrics(flow)[name] for name in (*RATES, "resident_chars")} == {None}
    page = team.pages("viewer").get("/prompts/new/metrics/").text
    assert page.count("No data") >= 4
    assert "<canvas" not in page
    assert "matches by keyword" in page


def test_resident_length_follows_production(flow, agent):
    first = flow.bundle()["resident"]["chars"]
    Move.objects.update(at=ago(days=9))
    merged = flow.merge(flow.propose(add("more", "Be brief in every answer.")))
    assert metrics(flow)["resident_chars"] == first
    ok(flow.promote(merged["release"]))
    figures, second = metrics(flow), flow.bundle()["resident"]["chars"]
    assert figures["resident_chars"] == second
    assert figures["resident_weekly_growth"] == second - first
    assert list(figures["daily"]["resident_chars"].values()) == [first] * 9 + [second]
    assert [mark["release"] for mark in figures["releases"]] == [1, 2]


def test_the_period_bounds_the_rate(flow, agent):
    send(agent, trace(at=ago(days=10), usage=usage(100, 0)), trace(usage=usage(100, 100)))
    assert list(metrics(flow)["daily"]["cache_hit_rate"].values()) == [0, 1]
    assert [metrics(flow, days=days)["cache_hit_rate"] for days in (7, 30)] == [1, 0.5]
    assert flow.author.get(f"{flow.path}/metrics?days=0").status_code == 400


def test_a_later_verdict_replaces_the_first(flow, agent):
    send(agent, trace(id="a/1"), trace(id="b"), trace(id="c"))
    for trace_id, verdict in [("a/1", True), ("a/1", True), ("b", True), ("b", False)]:
        ok(judge(agent, trace_id, verdict))
    assert metrics(flow)["out_of_bounds_rate"] == 0.5
    assert judge(agent, "missing", True).status_code == 404
    sample = ok(agent.get("prompts/support/traces", {"sample": 5}))["results"]
    assert [each["id"] for each in sample] == ["c"]


def test_runs_give_adherence_and_join_the_verdicts(flow, agent):
    finished_run(flow, Run.Kind.ADHERENCE, 5, 5, ago(days=3))
    finished_run(flow, Run.Kind.ADHERENCE, 9, 1, ago(days=1))
    finished_run(flow, Run.Kind.WEEKLY, 8, 1, ago(days=1))
    finished_run(flow, Run.Kind.WEEKLY, 0, 9, ago(days=40))
    send(agent, trace(id="a"))
    ok(judge(agent, "a", True))
    figures = metrics(flow)
    assert (figures["adherence"], figures["out_of_bounds_rate"]) == (0.9, 0.2)
    assert list(figures["daily"]["adherence"].values()) == [0.5, 0.9]


def test_simulated_traffic_is_labelled(flow, team, agent):
    send(agent, trace(simulated=True))
    assert not metrics(flow)["simulated"]
    actor = agent.get("prompts/support/traces").renderer_context["view"].actor
    send_traces([trace()], actor=actor, simulated=True)
    assert metrics(flow)["simulated"]
    assert "Simulated traffic" in team.pages("viewer").get("/prompts/support/metrics/").text


def test_a_chart_has_gaps_for_missing_days_and_marks_releases():
    days = [timezone.localdate() + timedelta(days=n) for n in range(3)]
    daily = {days[0]: 0.8, days[2]: 0.0}
    metric = Metric(name="m", title="M", unit="share", value=0.4, basis="", daily=daily)
    chart = chart_of(metric, days, {days[1]: [4]})
    assert [series["data"] for series in chart["series"]] == [[80, None, 0], [None, 80, None]]
    assert chart["labels"][1].endswith("release 4")


def test_the_dashboard_reads_no_traces(team, agent, django_assert_max_num_queries):
    send(agent, trace())
    viewer = team.pages("viewer")
    with django_assert_max_num_queries(30) as queries:
        assert "80.0%" in viewer.get("/prompts/support/metrics/").text
    assert not any('"traces_trace"' in query["sql"] for query in queries)


def test_a_release_shows_who_runs_it(team, agent):
    viewer = team.pages("viewer")
    assert "Who runs it" not in viewer.get("/prompts/support/releases/1/").text
    send(agent, trace())
    send(agent, trace(at=ago(days=3)))
    page = viewer.get("/prompts/support/releases/1/").text
    assert "agent (acme-viewer)" in page
    assert "1 turn in the last day" in page
    assert "days ago" not in page


def test_an_author_judges_a_trace_in_the_list(flow, team, agent):
    send(agent, trace(id="<b>", rules=["lamp"]))
    author = team.pages("author")
    assert "&lt;b&gt;" in author.get("/prompts/support/traces/?sample").text
    author.post("/prompts/support/traces/verdict/", {"id": "<b>"})
    assert metrics(flow)["out_of_bounds_rate"] is None
    cell = author.post("/prompts/support/traces/verdict/", {"id": "<b>", "verdict": "out"})
    assert "Out of bounds" in cell.text
    assert metrics(flow)["out_of_bounds_rate"] == 1


def test_prometheus_gets_one_tenants_figures(team, other_team, agent):
    Workflow(other_team, "private").ship(add("tone"))
    send(agent, trace())
    reply = team.api("viewer").get("metrics", headers={"Accept": "text/plain"})
    samples = [s for family in text_string_to_metric_families(reply.text) for s in family.samples]
    values = {sample.name: sample.value for sample in samples}
    assert values["charter_cache_hit_rate"] == 0.8
    assert "charter_adherence" not in values
    assert "private" not in reply.text
