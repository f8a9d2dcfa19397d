from governance.server.demo_tenant import run_demo
from rules.coverage.samples import samples_of
from rules.coverage.scoring import score
from rules.demo.history import SLUG
from rules.models import Prompt
from rules.retirement.queue import candidates


def test_the_demo_has_hits_misses_and_a_rule_to_retire(db):
    run_demo()
    prompt = Prompt.objects.get(slug=SLUG)
    assert 0 < score(prompt.catalogue, samples_of(prompt), None).share < 1
    assert [candidate.key for candidate in candidates(prompt)] == ["helmets"]
