from governance.caching import ENTRY_CHARS, cache_up_to, size_of_texts
from rules.formats.limits import MAX_BYTES, MAX_RULES

remembered = cache_up_to(MAX_BYTES + MAX_RULES * ENTRY_CHARS, size_of_texts)
"""Keeps what a function reads in a rule's text, for as much text as the largest prompt holds."""
