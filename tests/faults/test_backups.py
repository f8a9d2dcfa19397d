"""A backup taken under load, and a restore that is killed half way."""

import psutil
import psycopg

from tests.benchmarks.harness import CHARTER, eventually
from tests.faults.callers import PROMPT, Caller, Team
from tests.faults.load import Load
from tests.workflow import ok

LOCKS = "SELECT count(*) FROM pg_locks"


def test_a_backup_under_load_moves_to_postgresql_despite_a_killed_restore(stack, tmp_path):
    node, file = stack.web(), tmp_path / "move.zip"
    team = Team(stack, node)
    ok(team.agent("PUT", "subjects/bob/files/profile.md", {"body": "Keeps a wombat."}), 201)
    load = Load(team)
    with load.running([node], tmp_path):
        load.goes_on()
        release, (path, line) = load.promotions[-1], load.lines[-1]
        assert stack.charter("backup", file).returncode == 0
    bundle = team.agent.get(f"{PROMPT}/bundle?release={release}")
    ok(team.agent("DELETE", "subjects/bob"))
    assert "in use" in stack.charter("restore", file).stderr
    node.kill()

    stack.postgres()
    url = stack.env["DATABASE_URL"]
    (stack.data / "secret-key").unlink()
    with psycopg.connect(url, application_name="watcher", autocommit=True) as database:
        restoring = psutil.Popen([CHARTER, "restore", file], env=stack.env)
        # Each table that its transaction has made holds locks.
        eventually(lambda: database.execute(LOCKS).fetchone()[0] > 100)
        restoring.kill()
        assert restoring.wait() < 0
        assert database.execute("SELECT to_regclass('django_migrations')").fetchone() == (None,)
    restored = stack.charter("restore", file)
    assert "ledger: 1" in restored.stdout, restored.stderr

    agent = Caller([stack.web()], team.agent.token)
    assert agent.get(f"{PROMPT}/bundle?release={release}") == bundle
    assert line in agent.get(path)["body"]
    assert agent.get("subjects/bob/files")["results"] == []
    ok(agent("PUT", "subjects/carol/files/profile.md", {"body": "Lives in Ghent."}), 201)
