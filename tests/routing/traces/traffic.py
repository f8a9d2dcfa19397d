"""Traces as senders report them."""

import uuid
from datetime import timedelta

from django.apps import apps
from django.utils import timezone

from tests.workflow import add, ok

LAMP = add("lamp", "Tell them to unplug the lamp.", "P3-EX", triggers=["lamp"])


def ago(**span):
    return timezone.now() - timedelta(**span)


def usage(sent=1_000, cached=800):
    return {"prompt_tokens": sent, "prompt_tokens_details": {"cached_tokens": cached}}


def trace(**fields):
    base = {"id": uuid.uuid4().hex, "prompt": "support", "release": 1, "api": "openai-chat"}
    return base | {"usage": usage()} | fields


def send(agent, *traces):
    return ok(agent.post("traces", {"traces": traces}), 202)


def metrics(flow, **query):
    return ok(flow.author.get(f"{flow.path}/metrics", query))


def stored():
    return str([list(model.objects.values()) for model in apps.all_models["traces"].values()])


def judge(client, trace_id, out_of_bounds):
    return client.post(
        f"prompts/support/traces/{trace_id}/verdict", {"out_of_bounds": out_of_bounds}
    )
