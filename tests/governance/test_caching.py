from governance.caching import ENTRY_CHARS, cache_up_to, size_of_texts


def counting(chars):
    calls = []

    @cache_up_to(chars, size_of_texts)
    def shout(text):
        calls.append(text)
        return text.upper()

    return shout, calls


def test_many_small_entries_are_all_kept():
    shout, calls = counting(100 * (ENTRY_CHARS + 2))
    texts = [f"{n:02}" for n in range(100)]
    assert [shout(text) for text in texts * 2] == texts * 2
    assert calls == texts


def test_a_few_large_entries_make_room_for_the_newest():
    shout, calls = counting(25_000)
    first, second, third = (letter * 10_000 for letter in "abc")
    for text in (first, second, third, third, first):
        assert shout(text) == text.upper()
    assert calls == [first, second, third, first]


def test_an_entry_larger_than_the_cache_is_kept_until_the_next():
    shout, calls = counting(10)
    for text in ("large", "large", "other", "large"):
        shout(text)
    assert calls == ["large", "other", "large"]
