from django import template

register = template.Library()

TONES = {
    **dict.fromkeys(("effective", "passed", "done"), "good"),
    **dict.fromkeys(("harmful", "failed"), "bad"),
    **dict.fromkeys(("safe-to-retire", "error", "waiting"), "warn"),
    "running": "accent",
}


@register.filter
def outcome_tone(value: str) -> str:
    return TONES.get(value, "")


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def points(difference: float) -> str:
    return f"{round(100 * difference):+}".replace("-", "−").replace("+0", "0")
