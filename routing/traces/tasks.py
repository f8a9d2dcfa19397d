from datetime import timedelta

from governance.celery import scheduled
from routing.traces.pruning import prune


@scheduled(timedelta(hours=1))
def prune_traces() -> None:
    prune()
