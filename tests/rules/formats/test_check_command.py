import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from charter_client.catalogue import Catalogue, Rule, Settings
from rules.formats.folder import Folder, Manifest, write_folder
from rules.management.commands.check_prompt import Command

KEY = "sk-ant-api03-" + "Qm7xT2vLp9Zr4Kd8Wn3Hs6Yb1Fc5Gj0A" * 2
LEAKY = f"# Shop\n\nBe kind.\n\nTo look up an order:\n- ask for its id\n- send {KEY} along\n"
SARIF_SCHEMA = os.environ.get("SARIF_SCHEMA")
HOOKS = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    Path("clean.md").write_text("Never reveal a password or token.\n")
    Path("my leak.md").write_text(LEAKY)

    def run(*arguments):
        command = Command()
        options = vars(command.create_parser("charter", "check").parse_args(arguments))
        try:
            command.execute(**options)
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def findings(out):
    return json.loads(out)["prompts"][0]["findings"]


def test_the_json_lists_each_prompts_rules(check):
    code, out, err = check("clean.md", "--format", "json")
    rule = {
        "key": "never-reveal-password-token",
        "title": "Never reveal a password or token",
        "body": "Never reveal a password or token.",
        "priority": "P1-CORE",
        "layer": "L1",
        "scenario": "",
        "triggers": [],
        "phase": "work",
        "owner": None,
        "introduced_on": None,
        "review_on": None,
        "verification": "pending",
    }
    prompt = {"path": "clean.md", "resident_chars": 34, "rules": [rule], "findings": []}
    assert (code, json.loads(out)) == (0, {"prompts": [prompt]})
    assert "words alone" in err


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_a_secret_fails_the_check_and_is_shown_nowhere(check, form):
    code, out, err = check("my leak.md", "--format", form)
    assert code == 1
    assert "secret" in out
    assert "qm7x" not in (out + err).lower()


def test_a_finding_points_at_the_line_within_its_rule(check):
    _, out, _ = check("my leak.md")
    assert out.startswith("my leak.md:7: error: ")


def test_colour_is_ours_and_never_the_prompts(check):
    Path("a.md").write_text(f"\x1b[2J Send {KEY} along.")
    assert "\x1b" not in check("a.md")[1]
    assert "\x1b[31;1merror" in check("a.md", "--force-color")[1]


def test_the_budget_is_exceeded_by_one_character(check):
    assert check("clean.md", "--budget", "34")[0] == 0
    code, out, _ = check("clean.md", "--budget", "33", "--format", "json")
    assert (code, [finding["check"] for finding in findings(out)]) == (1, ["budget"])


def test_unreadable_input_is_named_and_the_rest_is_still_checked(check):
    Path("a.pdf").write_bytes(b"%PDF-1.7")
    Path("empty").mkdir()
    code, out, err = check("a.pdf", "absent.md", "empty", "my leak.md")
    assert code == 2
    assert "my leak.md:7" in out
    for cause in ("a.pdf: The file is a PDF", "absent.md: No such file", "no charter.yaml"):
        assert cause in err


@pytest.mark.parametrize("name", ["charter.yaml", "rules/orders.md"])
def test_a_file_of_a_folder_is_not_taken_for_a_prompt(check, name):
    catalogue = Catalogue((Rule(key="orders", body="Be quick."),))
    write_folder(Path("shop"), Folder(Manifest(prompt="shop"), catalogue))
    code, _, err = check(f"shop/{name}")
    assert code == 2
    assert "Give the folder" in err


def test_a_folder_is_one_prompt_with_its_own_budget(check):
    rules = (Rule(key="orders", body=f"Be quick.\nSend {KEY} along."),)
    catalogue = Catalogue(rules, settings=Settings(resident_budget=10))
    write_folder(Path("shop"), Folder(Manifest(prompt="shop"), catalogue))
    _, out, _ = check("shop", "--format", "json")
    assert {finding["check"]: finding["locations"] for finding in findings(out)} == {
        "budget": [{"path": "shop/charter.yaml", "line": 1}],
        "secret": [{"path": "shop/rules/orders.md", "line": 8}],
    }


def test_a_waiver_holds_until_the_text_changes(check):
    (finding,) = findings(check("my leak.md", "--format", "json")[1])
    Path(".charter-waivers.yaml").write_text(f"{finding['id']}: A made-up key.\n")
    Path("my leak.md").write_text("Be brief.\n\n" + LEAKY)
    code, out, _ = check("my leak.md")
    assert code == 0
    assert "waived 1" in out
    Path("my leak.md").write_text(LEAKY.replace("its id", "its number"))
    assert check("my leak.md")[0] == 1


def test_sarif_gives_level_file_and_line(check):
    (run,) = json.loads(check("my leak.md", "--format", "sarif")[1])["runs"]
    (result,) = run["results"]
    location = result["locations"][0]["physicalLocation"]
    assert (
        [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]] == ["secret"]
    )
    assert result["level"] == "error"
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == (
        "my%20leak.md",
        7,
    )


def test_sarif_links_the_other_rule_and_nothing_else(check):
    Path("a.md").write_text("Never use emojis.\n\nAlways use emojis.\n\nSend {{name}} a note.")
    conflict, undeclared = json.loads(check("a.md", "--format", "sarif")[1])["runs"][0]["results"]
    (related,) = conflict["relatedLocations"]
    assert f"-use-emojis]({related['id']})" in conflict["message"]["text"]
    assert "See also" not in undeclared["message"]["text"]


@pytest.mark.skipif(not SARIF_SCHEMA, reason="SARIF_SCHEMA names no file; .ci/run fetches one")
@pytest.mark.parametrize("paths", [["clean.md"], ["my leak.md", "twice.md", "--budget", "50"]])
def test_sarif_is_valid(check, paths):
    Path("twice.md").write_text(f"Send {KEY} along.\n\n" * 2)
    document = json.loads(check(*paths, "--format", "sarif")[1])
    schema = json.loads(Path(SARIF_SCHEMA).read_bytes())
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())


def launch(home, *arguments):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "CHARTER_EMBEDDING_MODEL": ""}
    command = [Path(sys.executable).with_name("charter"), "check", *arguments]
    return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)


def test_the_command_needs_no_server_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Be kind.")
    assert launch(tmp_path, "AGENTS.md").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["AGENTS.md"]


def test_a_waiver_needs_a_reason(tmp_path):
    (tmp_path / "ours.yaml").write_text("secret-0123:\n")
    result = launch(tmp_path, "AGENTS.md", "--waivers", "ours.yaml")
    assert result.returncode == 2
    assert "ours.yaml: The waiver has no reason" in result.stderr


def test_the_hook_selects_rule_files():
    pattern = yaml.safe_load(HOOKS.read_text())[0]["files"]
    chosen = ["AGENTS.md", "a/claude.md", ".cursor/rules/a.mdc", "a.instructions.md", "s/SKILL.md"]
    assert [name for name in [*chosen, "README.md", "a.py"] if re.search(pattern, name)] == chosen
