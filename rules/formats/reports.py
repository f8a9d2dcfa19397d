"""What `charter check` found, as JSON and as SARIF 2.1.0."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from charter_client.catalogue import Rule
from charter_client.render import resident_text
from governance.scanning.secrets import mask
from rules.checks.finding import Finding
from rules.formats.sources import Location, Source

SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
SARIF_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})


@dataclass(frozen=True)
class Report:
    source: Source
    findings: Sequence[Finding]
    waived: int

    @property
    def resident_chars(self) -> int:
        return len(resident_text(self.source.catalogue))


def as_json(reports: Sequence[Report]) -> dict[str, Any]:
    return {
        "prompts": [
            {
                "path": report.source.path,
                "resident_chars": report.resident_chars,
                "rules": [_rule(rule) for rule in report.source.catalogue.rules],
                "findings": [_finding(finding, report.source) for finding in report.findings],
            }
            for report in reports
        ]
    }


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "key": rule.key,
        "title": mask(rule.title),
        "body": mask(rule.body),
        "priority": rule.priority,
        "layer": rule.layer,
        "scenario": rule.scenario,
        "triggers": [mask(trigger) for trigger in rule.triggers],
        "phase": rule.phase,
        # Stewardship is kept on the server, and a file has none.
        "owner": None,
        "introduced_on": None,
        "review_on": None,
        "verification": "pending",
    }


def _finding(finding: Finding, source: Source) -> dict[str, Any]:
    locations = [{"path": str(at.path), "line": at.line} for at in source.locate(finding)]
    return {**finding.to_data(), "locations": locations}


def as_sarif(reports: Sequence[Report]) -> dict[str, Any]:
    checks = sorted({finding.check for report in reports for finding in report.findings})
    driver = {
        "name": "Charter",
        "version": version("prompt-charter"),
        "rules": [_descriptor(check) for check in checks],
    }
    results = [_result(f, report.source) for report in reports for f in report.findings]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _descriptor(check: str) -> dict[str, Any]:
    return {
        "id": check,
        "shortDescription": {"text": f"Prompt check: {check}"},
        "fullDescription": {"text": f"Charter's {check} check found a fault in a system prompt."},
        "help": {"text": "Do as the message says, or waive the finding by its id, with a reason."},
    }


def _result(finding: Finding, source: Source) -> dict[str, Any]:
    first, *others = (_location(at) for at in source.locate(finding))
    # Viewers show a related location only where the message links to its id.
    links = (f"[{_escaped(key)}]({index})" for index, key in enumerate(finding.rules[1:], 1))
    see = f"See also {', '.join(links)}." if others else ""
    parts = _escaped(finding.message), see, _escaped(finding.advice), f"({finding.id})"
    return {
        "ruleId": finding.check,
        "level": finding.severity,
        "message": {"text": " ".join(filter(None, parts))},
        "locations": [first],
        "relatedLocations": [{"id": index, **other} for index, other in enumerate(others, 1)],
        "partialFingerprints": {"charterFinding/v1": finding.id},
    }


def _escaped(text: str) -> str:
    """SARIF reserves single braces for placeholders, and square brackets for links."""
    return text.translate(SARIF_ESCAPES)


def _location(at: Location) -> dict[str, Any]:
    region = {"startLine": at.line, "startColumn": 1, "endLine": at.line, "endColumn": at.width + 1}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(at.path)}, "region": region}}


def _uri(path: Path) -> str:
    """Relative to the working directory, which in CI is the root of the repository."""
    path = path.resolve()
    if not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(path.relative_to(Path.cwd()).as_posix(), errors="surrogateescape")
