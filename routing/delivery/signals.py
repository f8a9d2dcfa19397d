from django.dispatch import Signal

assembled = Signal()
"""With `actor`, `release_id` and `assembly`, for each turn that the assemble endpoint returns.

A receiver that traces the turn returns the trace's id.
"""
