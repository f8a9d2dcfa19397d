"""Every rate limit, by URL name. django-allauth adds its own on passwords and codes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limit:
    what: str
    per_minute: int
    url_names: tuple[str, ...]
    methods: tuple[str, ...] = ("POST",)


ANY_METHOD = ("GET", "HEAD", "POST")

LIMITS = (
    Limit("sign-ins", 300, ("account_login", "mfa_authenticate", "openid_connect_login")),
    Limit("returns from single sign-on", 300, ("openid_connect_callback",), ANY_METHOD),
    Limit("uses of an invitation or set-up link", 120, ("setup", "join"), ANY_METHOD),
    Limit("uses of a memory link", 1_200, ("portal-enter",), ANY_METHOD),
    Limit("invitations", 120, ("invite",)),
    Limit("new memory links", 6_000, ("memory-link",)),
    Limit(
        "imports and pushes",
        1_200,
        ("api-import", "api-push", "import", "api-cases-upload", "cases-upload"),
    ),
    Limit("slimmings", 600, ("api-slim", "slim")),
    Limit(
        "evaluations",
        300,
        (
            *("run-adherence", "run-ab", "run-regression", "run-continue", "second-opinion"),
            *("api-run-adherence", "api-run-ab", "api-run-regression", "api-run-continue"),
        ),
    ),
    Limit("exports", 300, ("audit-export", "memory-export", "portal-download"), ANY_METHOD),
    Limit("catalogue exports", 1_200, ("api-catalogue",), ANY_METHOD),
)

BY_REQUEST = {
    (name, method): limit
    for limit in LIMITS
    for name in limit.url_names
    for method in limit.methods
}
