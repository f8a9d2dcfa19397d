"""Keys, passwords, connection strings and private keys in prose. Nothing here uses the network."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from governance.scanning.spans import Span, hide, merged

# The other detectors of detect-secrets match ordinary words, or guess from entropy alone.
DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
SHORTEST_KEY = 20
LONG_WORD = re.compile(rf"[A-Za-z0-9_+/=.:-]{{{SHORTEST_KEY},400}}")
THREE_DIGITS = re.compile(r"\d\d\d")
KEY_CHARACTERS = re.compile(r"[A-Za-z0-9_-]*")
# Formats that detect-secrets 1.5 does not know, or of which it matches only a part.
NEWER_KEY = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:sk-|[sr]k_(?:live|test)_|gsk_|xai-|pplx-|hf_|r8_|npm_|whsec_|github_pat_|gh[pousr]_
          |AIza|GOCSPX-|ya29\.|shpat_|dop_v1_|dapi|tvly-|pcsk_|lsv2_|nvapi-|xapp-|hvs\.|charter_)
        (?P<random>[A-Za-z0-9_-]{20,})
      | eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,}
    )""",
    re.VERBOSE | re.ASCII,
)
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s|\\n|[A-Z][\w-]{3,12}: [^\n]{1,80})*+"
    r"[A-Za-z0-9+/]{16,}+(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:[\sA-Za-z0-9+/=\\]{0,40}-----END [A-Z0-9 ]{0,40}-----)?"
)
URL_PASSWORD = re.compile(r"://(?P<user>[^\s:/@]{0,100}):(?P<value>[^\s/]{3,200})@[\w\[]")
NAMED_VALUE = re.compile(
    r"""(?: (?P<password>pass(?:word|wd|phrase|code|wort)|pwd|mot\ de\ passe|contraseña|senha
                        |пароль|密码|密碼|パスワード|비밀번호)
          | (?:api|access|secret|private|account|auth|licen[cs]e|signing|encryption)[ _-]?key
          | secret | token | bearer | authorization:\ basic | 密钥 )
        (?P<link> ["'*`]{0,3}[ \t]{0,8}(?:=>|:=|[:=：]|是|为|は)[* \t]{0,8}
                | (?:\ (?:for|to|of|on)(?:\ [\w.'-]{1,30}){1,4}?)?
                  (?:\ (?:is|ist|est|es|was)(?:\ now)?:?|:)\s{1,4}
                | \  )
        (?P<quote>["'`“‘]?)(?P<value>[!#-&(-_a-~]{6,}+)""",
    re.VERBOSE | re.IGNORECASE,
)
CUES = re.compile(
    "pass|pwd|contraseña|senha|пароль|密|パスワード|비밀번호|key|secret|token|bearer|authorization"
)
"""Part of each name in `NAMED_VALUE`, in lower case. Most texts have none, and this is quicker."""
SHORT_CODE = re.compile(
    r"(?:\bPIN|(?i:\b(?:pin (?:code|number)|cv[vc]2?|(?:door|alarm) code)))(?: is|:)? "
    r"(?P<value>\d{3,8})\b(?![ -]digit)"
)
PLACEHOLDER = re.compile(
    r"example|your|placeholder|redacted|masked|changeme|dummy|x{5}|\*{3}|\.{3}|^[$%]\(?[a-z_]+\)?%?$"
    r"|^[<{\[]|\$\{|\{\{",
    re.IGNORECASE,
)
CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+|[A-Z]+(?:_[A-Z0-9]+)+")
NOT_A_VALUE = re.compile(r"\w+://|[~.]*/|\d+(?:-\d+)?[-+][a-z]+$|(?:argon|sha|pbkdf|aes|base)-?\d")


def scan_secrets(text: str) -> list[Span]:
    """Each scan is slow, so it runs only on a text that has something of what it looks for."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    spans = [*_private_keys(text), *_url_passwords(text)]
    if max(map(len, text.split()), default=0) >= SHORTEST_KEY:
        spans += _vendor_keys(text)
    if THREE_DIGITS.search(text):
        spans += _short_codes(text)
    if CUES.search(text.casefold()):
        spans += _named_values(text)
    return merged(spans)


def find_secrets(text: str) -> list[str]:
    """Each secret in the text, once, exactly as it is written."""
    return list(dict.fromkeys(text[span.start : span.end] for span in scan_secrets(text)))


def mask(text: str) -> str:
    return hide(text, scan_secrets(text))


def _private_keys(text: str) -> Iterator[Span]:
    return (Span(*match.span(), "a private key") for match in PRIVATE_KEY.finditer(text))


def _vendor_keys(text: str) -> Iterator[Span]:
    for match in NEWER_KEY.finditer(text):
        if _is_random(match["random"] or match[0]) and not PLACEHOLDER.search(match[0]):
            yield Span(*match.span(), "an access key")
    for word in LONG_WORD.finditer(text):
        if not _is_random(word[0]):
            continue
        for pattern in _vendor_patterns():
            for match in pattern.finditer(word[0]):
                start, end = word.start() + match.start(), word.start() + match.end()
                if not PLACEHOLDER.search(match[0]) and not word[0][: match.start()][-1:].isalnum():
                    rest = KEY_CHARACTERS.match(text, end)
                    yield Span(start, rest.end() if rest else end, "an access key")


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    # Imported late: the package takes 0.15 s to load, and most texts hold nothing like a key.
    return [
        pattern
        for module, name in DETECTORS.items()
        for pattern in getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    ]


def _url_passwords(text: str) -> Iterator[Span]:
    for match in URL_PASSWORD.finditer(text):
        value = match["value"]
        stock = value.lower() in ("pass", "passwd", "password", "pwd", "secret", "token")
        if not (stock or value == match["user"] or PLACEHOLDER.search(value)):
            yield Span(*match.span("value"), "a password in a connection string")


def _short_codes(text: str) -> Iterator[Span]:
    return (Span(*m.span("value"), "a PIN or security code") for m in SHORT_CODE.finditer(text))


def _named_values(text: str) -> Iterator[Span]:
    for match in NAMED_VALUE.finditer(text):
        value = match["value"] if match["quote"] else match["value"].rstrip(".,;:)*")
        if PLACEHOLDER.search(value) or CODE.fullmatch(value) or NOT_A_VALUE.match(value.lower()):
            continue
        start = match.start("value")
        if match["password"]:
            if _is_password(value, quoted=bool(match["quote"]) and match["link"] != " "):
                yield Span(start, start + len(value), "a password")
        elif len(value) >= 16 and _is_random(value):
            yield Span(start, start + len(value), "an access key")


def _is_password(value: str, *, quoted: bool) -> bool:
    if quoted:
        return not re.search("pass|secret|string|required", value) or not value.isalpha()
    return len(value) >= 6 and bool(re.search(r"\d|[!@#$%^&*+]\w", value))


def _is_random(value: str) -> bool:
    """Whether it has a long run of mixed characters, which names joined by dashes lack."""
    return any(
        len(set(run)) >= 6 and not (run.isalpha() and (run.islower() or run.istitle()))
        for run in re.findall(r"[A-Za-z0-9]{10,}", value)
    )
