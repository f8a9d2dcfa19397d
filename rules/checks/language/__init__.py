"""Reads what a rule tells the assistant to do, as far as word lists and patterns can."""
