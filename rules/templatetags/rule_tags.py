import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from charter_client.catalogue import SAFETY

register = template.Library()

TONES = {
    SAFETY: "bad",
    "P1-CORE": "accent",
    "open": "accent",
    "merged": "good",
    "add": "good",
    "effective": "good",
    "edit": "warn",
    "retire": "bad",
}


@register.filter
def tone(value: str) -> str:
    return TONES.get(value, "")


@register.filter
def bold_headings(body: str) -> SafeString:
    """The text exactly as it is sent, with its Markdown headings made easy to find."""
    return mark_safe(re.sub(r"(?m)^#{1,6} .*", r"<strong>\g<0></strong>", escape(body)))


@register.filter
def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−")


@register.filter
def age(day: date) -> str:
    days = (timezone.localdate() - day).days
    return {0: "new today", 1: "1 day old"}.get(days, f"{days:,} days old")


@register.filter
def item(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key)


@register.filter
def quoted(finding: Any) -> list[tuple[str, str]]:
    """The first rules that a finding names, each with its sentence."""
    return list(zip(finding.rules, finding.quotes, strict=False))[:5]
