"""Comparing two directives, which `rules.checks.language` has read.

A pair becomes a conflict in three steps:

    candidates  the two share something, and their rules can load in one turn
    situations  some situation falls under both, and neither is the other's exception
    verdict     their words prove them opposed, by `bans`, `amounts` or `choices`;
                failing that, `guesses` asks the embedding model

The thresholds were chosen on the tuning sets of `tests/benchmarks/bench_checks.py`. Run it after
any change here: a rule that finds one more conflict often raises ten false alarms.
"""
