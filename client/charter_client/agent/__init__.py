"""Small helpers for an agent's loop. Each works alone, with any provider."""

from charter_client.agent.charts import Chart, ChartError, split_charts
from charter_client.agent.grounding import ungrounded
from charter_client.agent.history import Conversation
from charter_client.agent.results import truncate, wrap_result
from charter_client.agent.runner import Call, Progress, ToolRunner

__all__ = [
    "Call",
    "Chart",
    "ChartError",
    "Conversation",
    "Progress",
    "ToolRunner",
    "split_charts",
    "truncate",
    "ungrounded",
    "wrap_result",
]
