"""Checks: pure functions from a catalogue to findings."""
