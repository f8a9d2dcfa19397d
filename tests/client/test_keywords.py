import pytest

from charter_client.keywords import BM25, terms

DOCUMENTS = [
    "Refunds are paid within a week",
    "部署前请核对用户权限",
    "週末は将棋をした",
    "Возврат денег за билеты",
    "मुझे किताब चाहिए",
]


@pytest.mark.parametrize(
    ("query", "row"), [("REFUNDED", 0), ("用户", 1), ("将棋", 2), ("билет", 3), ("किताब", 4)]
)
def test_a_word_finds_its_document_alone(query, row):
    scores = BM25(map(terms, DOCUMENTS)).scores(terms(query))
    assert list(scores.nonzero()[0]) == [row]


def test_width_case_and_composition_do_not_matter():
    assert terms("ＡＰＩ Jose\u0301") == terms("api josé")


def test_a_rare_term_outweighs_a_common_one():
    index = BM25([["fee", "x"], ["fee", "y"], ["pet", "z"]])
    assert index.scores(["fee", "pet"]).argmax() == 2


def test_an_empty_index_scores_nothing():
    assert BM25([]).scores(["a"]).size == 0
    assert BM25([[]]).scores(["a"]).tolist() == [0]
