"""Requests for model providers, their usage reports, and what they cache."""
