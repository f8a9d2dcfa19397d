import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from charter_client.embeddings import load_embedder
from rules.checks.finding import Finding
from rules.checks.reporting import ERROR
from rules.checks.runner import run_checks
from rules.formats.errors import FormatError
from rules.formats.reports import Report, as_json, as_sarif
from rules.formats.sources import Source, read_source
from rules.formats.waivers import WAIVERS_FILE, read_waivers

FOUND_ERRORS = 1
UNREADABLE = 2
DOCUMENTS = {"json": as_json, "sarif": as_sarif}


def characters(typed: str) -> int:
    if not typed.isdecimal():
        raise ArgumentTypeError("give a number of characters in digits alone, such as 8000")
    return int(typed)


def printable(text: str) -> str:
    """A prompt's text must not steer the terminal that reports on it."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class Command(BaseCommand):
    help = "Find faults in prompts. Exits with 1 if there are errors, 2 if input is unreadable."
    requires_system_checks = []
    suppressed_base_arguments = {"--version", "--settings", "--pythonpath", "--verbosity"}

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths", nargs="+", metavar="PATH", help="a prompt file or an exported folder"
        )
        parser.add_argument(
            "--budget",
            type=characters,
            metavar="N",
            help="resident budget in characters (default: the folder's own, or 8000)",
        )
        parser.add_argument("--format", choices=["text", *DOCUMENTS], default="text")
        parser.add_argument(
            "--waivers",
            type=Path,
            metavar="FILE",
            help=f"lines of `finding id: reason` (default: {WAIVERS_FILE}, if there is one)",
        )

    def handle(self, *args: Any, paths: list[str], **options: Any) -> None:
        waivers = self.waivers(options["waivers"])
        sources = list(self.readable(paths))
        if sources:
            reports = list(self.reports(sources, options["budget"], waivers))
            if document := DOCUMENTS.get(options["format"]):
                self.stdout.write(json.dumps(document(reports), indent=2))
            else:
                self.write_text(reports)
        if len(sources) < len(paths):
            sys.exit(UNREADABLE)
        if any(finding.severity == ERROR for report in reports for finding in report.findings):
            sys.exit(FOUND_ERRORS)

    def waivers(self, path: Path | None) -> dict[str, str]:
        try:
            return read_waivers(path or WAIVERS_FILE) if path or WAIVERS_FILE.exists() else {}
        except FormatError as error:
            raise CommandError(printable(str(error)), returncode=UNREADABLE) from error

    def readable(self, paths: list[str]) -> Iterator[Source]:
        for path in paths:
            try:
                yield read_source(path)
            except FormatError as error:
                self.stderr.write(printable(str(error)))

    def reports(
        self, sources: list[Source], budget: int | None, waivers: dict[str, str]
    ) -> Iterator[Report]:
        embedder = load_embedder(download=True)
        if embedder is None:
            self.stderr.write("No embedding model: the checks compare words alone.", str)
        for source in sources:
            if budget is not None:
                settings = replace(source.catalogue.settings, resident_budget=budget)
                source = replace(source, catalogue=replace(source.catalogue, settings=settings))
            findings = run_checks(source.catalogue, embedder=embedder)
            standing = [finding for finding in findings if finding.id not in waivers]
            yield Report(source, standing, waived=len(findings) - len(standing))

    def write_text(self, reports: list[Report]) -> None:
        for report in reports:
            for finding in report.findings:
                self.write_finding(finding, report.source)
            catalogue = report.source.catalogue
            errors = sum(finding.severity == ERROR for finding in report.findings)
            summary = (
                f"{printable(report.source.path)}: rules {len(catalogue.rules):,}, "
                f"resident {report.resident_chars:,} of {catalogue.settings.resident_budget:,}, "
                f"errors {errors}, warnings {len(report.findings) - errors}, "
                f"waived {report.waived}"
            )
            self.stdout.write(summary, self.style.ERROR if errors else self.style.SUCCESS)

    def write_finding(self, finding: Finding, source: Source) -> None:
        places = [printable(f"{at.path}:{at.line}") for at in source.locate(finding)]
        colour = self.style.ERROR if finding.severity == ERROR else self.style.WARNING
        message = printable(finding.message)
        self.stdout.write(f"{places[0]}: {colour(finding.severity)}: {message} [{finding.id}]")
        for place, quote in zip(places, finding.quotes, strict=False):
            self.stdout.write(f"    {place}: {printable(quote)}")
        self.stdout.write(f"    {printable(finding.advice)}\n\n")
