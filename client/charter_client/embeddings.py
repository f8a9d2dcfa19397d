"""Sentence vectors from a small local ONNX model. Needs the `semantic` extra."""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

logger = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 256
MAX_CHARS = 4_000
"""More than `MAX_TOKENS` can hold, so that a huge text is not tokenized only to be cut."""
CACHE_WRITE_BATCH = 256


class Embedder:
    """One loaded model. Threads may share it."""

    def __init__(self, model: str, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.model = model
        editable = Tokenizer.from_file(tokenizer)
        editable.padding = None
        editable.truncation = Truncation(max_length=MAX_TOKENS)
        self._tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.dimensions = len(self._vector(""))
        with weights.open("rb") as file:
            self._cache_name = f"vectors-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.db"

    def embed(self, texts: Sequence[str], *, cache: bool = True) -> Vectors:
        """One unit vector a row. Pass `cache=False` for messages and memory: they are not kept."""
        if cache and texts:
            try:
                return self._stack(self._cached_vectors(texts))
            except (OSError, sqlite3.Error) as error:
                logger.warning("The vector cache cannot be used: %s", error)
        return self._stack([self._vector(text) for text in texts])

    def _stack(self, vectors: list[Vectors]) -> Vectors:
        return np.array(vectors, dtype=np.float32).reshape(len(vectors), self.dimensions)

    def _vector(self, text: str) -> Vectors:
        # One text a run: a quantized model takes its scales from the whole batch, so a batched
        # vector would depend on its neighbours.
        encoding = self._tokenizer.encode(text[:MAX_CHARS].encode(errors="replace").decode())
        values = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {name: np.array([values[name]], dtype=np.int64) for name in self._inputs}
        vector = self._session.run(None, feed)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def _cached_vectors(self, texts: Sequence[str]) -> list[Vectors]:
        path = user_cache_path("charter", ensure_exists=True) / self._cache_name
        vectors = []
        with closing(sqlite3.connect(path, timeout=30)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)")
            for start in range(0, len(texts), CACHE_WRITE_BATCH):
                new: dict[bytes, bytes] = {}
                for text in texts[start : start + CACHE_WRITE_BATCH]:
                    key = hashlib.sha256(text.encode(errors="replace")).digest()
                    row = db.execute("SELECT vector FROM vectors WHERE hash = ?", [key]).fetchone()
                    if row is None and key not in new:
                        new[key] = self._vector(text).tobytes()
                    vectors.append(np.frombuffer(row[0] if row else new[key], dtype=np.float32))
                with db:
                    db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
        return vectors


_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()


def configured_model() -> str:
    """The model that `CHARTER_EMBEDDING_MODEL` names; empty when embeddings are turned off."""
    return os.environ.get("CHARTER_EMBEDDING_MODEL", DEFAULT_MODEL).strip()


def load_embedder(model: str | None = None, *, download: bool = False) -> Embedder | None:
    """The process's embedder for a Hugging Face id or a folder; by default, the configured one.

    It is None when embeddings are turned off, or the extra or the model is absent. The network
    is used only with `download`, and a failed download is logged.
    """
    model = configured_model() if model is None else model
    if not (model and configured_model() and _has_extra()):
        return None
    if model not in _loaded and (files := _model_files(model, download=download)):
        with _loading:
            if model not in _loaded:
                _loaded[model] = Embedder(model, *files)
    return _loaded.get(model)


def model_is_present(*, download: bool = False) -> bool:
    """Whether `load_embedder` would find the configured model, without the cost of loading it."""
    model = configured_model()
    return bool(model and _has_extra() and _model_files(model, download=download))


def download_model() -> bool:
    """Fetch the configured model if it is missing. True if it is there."""
    return model_is_present(download=True)


@cache
def _has_extra() -> bool:
    return all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers")))


def _model_files(model: str, *, download: bool) -> list[Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    files = [Path(model, name) for name in MODEL_FILES]
    if all(file.is_file() for file in files):
        return files
    try:
        found = [try_to_load_from_cache(model, name) for name in MODEL_FILES]
        if all(isinstance(path, str) for path in found):
            return [Path(str(path)) for path in found]
        return [Path(hf_hub_download(model, name)) for name in MODEL_FILES] if download else []
    except Exception as error:  # The hub passes on its HTTP library's errors, with no common base.
        logger.warning("The embedding model %s is not available: %s", model, error)
        return []
