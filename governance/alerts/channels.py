"""One attempt at one delivery: what each kind of receiver is sent, and how."""

import html
import json
from contextlib import suppress
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx
import standardwebhooks
from django.conf import settings
from django.core.mail import send_mail
from django.urls import reverse
from django.utils import timezone

from charter_client.deadline import within
from governance.accounts.encryption import decrypt
from governance.alerts.addresses import resolve
from governance.alerts.models import Delivery, Webhook

TIMEOUT_SECONDS = 10
DEADLINE_SECONDS = 30
MAX_ADDRESSES = 3
FAILURES = (httpx.HTTPError, OSError, ValueError)


def send_email(delivery: Delivery, address: str) -> None:
    content = delivery.content
    subject = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + " ".join(content["title"].split())
    footer = f"To stop these e-mails: {settings.PUBLIC_URL}{reverse('alerts')}"
    text = "\n\n".join(filter(None, (content["body"], content["url"], footer)))
    send_mail(subject, text, None, [address])


def call_webhook(delivery: Delivery, webhook: Webhook) -> int:
    """The status that the receiver answered with."""
    return within(DEADLINE_SECONDS, lambda: _call(delivery, webhook))


def _call(delivery: Delivery, webhook: Webhook) -> int:
    payload = _slack(delivery) if webhook.style == Webhook.Style.SLACK else _standard(delivery)
    body, message_id, now = json.dumps(payload), f"msg_{delivery.uid.hex}", timezone.now()
    signer = standardwebhooks.Webhook(decrypt(webhook.secret))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(message_id, now, body),
    }
    url = httpx.URL(decrypt(webhook.url))
    *others, last = resolve(url)[:MAX_ADDRESSES]
    for address in others:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return _post(url, address, body, headers)
    return _post(url, last, body, headers)


def _post(url: httpx.URL, address: str, body: str, headers: dict[str, str]) -> int:
    # No proxy from the environment and no redirect: either would reach an unchecked address.
    client = httpx.Client(
        timeout=TIMEOUT_SECONDS, verify=_tls(), trust_env=False, follow_redirects=False
    )
    request = client.stream(
        "POST",
        url.copy_with(host=address),
        content=body,
        headers=headers | {"Host": url.netloc.decode()},
        extensions={"sni_hostname": url.raw_host.decode()},
    )
    with client, request as response:
        return response.status_code


@cache
def _tls() -> SSLContext:
    """Reading the root certificates takes longer than a delivery does."""
    return httpx.create_ssl_context(trust_env=False)


def _standard(delivery: Delivery) -> dict[str, Any]:
    timestamp = delivery.created_at.isoformat()
    return {"type": delivery.event, "timestamp": timestamp, "data": delivery.content}


def _slack(delivery: Delivery) -> dict[str, Any]:
    content = delivery.content
    text = "\n".join(filter(None, (content["title"], content["body"])))
    # Slack's mentions and links start with `<`; its imitators also act on a bare `@channel`.
    text = html.escape(text, quote=False).replace("@", "@\N{ZERO WIDTH SPACE}")
    return {"text": f"{text}\n{content['url']}", "mrkdwn": False, "unfurl_links": False}
