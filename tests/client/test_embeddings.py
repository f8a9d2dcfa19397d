import os
import subprocess
import sys

import numpy as np
from huggingface_hub import constants

from charter_client.embeddings import load_embedder

TEXTS = ["Where is my refund?", "I want my money back", "How tall is the volcano? " * 300]


def test_vectors_are_unit_length_and_follow_meaning(embedder):
    vectors = embedder.embed(TEXTS)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_depends_on_neither_its_batch_nor_the_cache(embedder):
    alone = embedder.embed(TEXTS[:1], cache=False)[0]
    assert (embedder.embed(TEXTS)[0] == alone).all()
    assert (embedder.embed(TEXTS[::-1])[-1] == alone).all()


def test_only_cached_embedding_writes_to_disk(embedder, private_cache):
    embedder.embed(TEXTS, cache=False)
    assert not private_cache.exists()
    embedder.embed(TEXTS)
    assert list(private_cache.rglob("vectors-*.db"))


def test_an_unusable_cache_folder_does_not_stop_embedding(embedder, private_cache):
    private_cache.write_text("a file where the folder should be")
    assert embedder.embed(["hello"]).shape == (1, embedder.dimensions)


def test_no_texts_and_broken_unicode_are_embedded(embedder):
    assert embedder.embed([]).shape == (0, embedder.dimensions)
    assert embedder.embed(["half a pair \ud83d"]).shape == (1, embedder.dimensions)


def test_the_model_loads_once(embedder):
    assert load_embedder() is embedder


def test_an_absent_or_disabled_model_gives_none(embedder, monkeypatch):
    assert load_embedder("nobody/no-such-model") is None
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
    assert load_embedder(embedder.model) is None


SMALL_STACK = """
import threading
from charter_client.catalogue import Catalogue, Scenario
from tests.client.shop import bundle_of

def route():
    threading.stack_size(0)
    scenario = Scenario(key="orders", examples=tuple(f"Where is order {n}?" for n in range(120)))
    other = Scenario(key="bills", examples=("Send my invoice", "I paid twice"))
    route = bundle_of(Catalogue(scenarios=(other, scenario))).match(message="Send my invoice")
    print(route.matching, route.scenarios[0])

threading.stack_size(1 << 20)
thread = threading.Thread(target=route)
thread.start()
thread.join()
"""


def test_a_bundle_is_indexed_on_a_web_servers_small_stack(embedder):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2", "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    said = subprocess.check_output([sys.executable, "-c", SMALL_STACK], env=env, text=True)
    assert said.split() == ["semantic", "bills"]
