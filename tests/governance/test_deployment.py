"""The command line, the settings for production and the published schema."""

import os
import re
import subprocess

from django.core.management import call_command

from tests.benchmarks.harness import CHARTER

PRODUCTION = {
    "DJANGO_SETTINGS_MODULE": "governance.settings",
    "CHARTER_PUBLIC_URL": "https://charter.example.com",
    "CHARTER_PROXIES": "1",
    "CHARTER_LOG_FORMAT": "json",
    "CHARTER_OIDC_URL": "https://id.example.com",
    "CHARTER_OIDC_CLIENT_ID": "charter",
    "CHARTER_OIDC_CLIENT_SECRET": "secret",
}
VISIT = """
from django.test import Client
node = Client(headers={"host": "charter.example.com"})
proxied = node.get("/favicon.ico", headers={"x-forwarded-proto": "https"})
print(node.get("/healthz").status_code, node.get("/join/x")["Location"])
print(proxied["Strict-Transport-Security"])
"""


def in_production(tmp_path, *arguments):
    env = os.environ | PRODUCTION | {"CHARTER_DATA_DIR": str(tmp_path)}
    return subprocess.run([CHARTER, *arguments], env=env, capture_output=True, text=True)


def test_djangos_deploy_check_is_clean_behind_a_tls_proxy(tmp_path):
    result = in_production(tmp_path, "check", "--deploy", "--fail-level", "WARNING")
    assert (result.returncode, "no issues" in result.stdout) == (0, True), result.stderr


def test_behind_a_tls_proxy_only_probes_are_answered_in_the_clear(tmp_path):
    result = in_production(tmp_path, "shell", "--no-imports", "-c", VISIT)
    assert result.stdout.splitlines() == [
        "200 https://charter.example.com/join/x",
        "max-age=31536000; includeSubDomains",
    ], result.stderr


def test_the_whole_schema_is_valid_and_generates_with_no_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/prompts/{slug}/bundle" in (tmp_path / "schema.yaml").read_text()


def test_the_version_is_printed():
    printed = subprocess.check_output([CHARTER, "--version"], text=True)
    assert re.fullmatch(r"charter \d+\.\d+\S*\n", printed)


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    (tmp_path / "prompt.md").write_text("Be brief.")
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [CHARTER, "check", tmp_path / "prompt.md"],
        env=os.environ | {"CHARTER_EMBEDDING_MODEL": ""},
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writer)
    assert (result.returncode, "BrokenPipe" in result.stderr) == (141, False)
