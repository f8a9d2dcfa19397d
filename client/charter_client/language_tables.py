"""py3langid's model, cut down to some languages and kept unpacked in the user's cache.

Unpacking it takes half a second and 60 MB. Mapped from the cache it opens at once, and processes
share one copy.
"""

import hashlib
import io
import logging
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from charter_client.files import write_atomically

logger = logging.getLogger(__name__)

Tables = NDArray[np.void]
"""One record, with each of the model's tables as a field."""
TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def load_identifier(languages: Sequence[str]) -> LanguageIdentifier:
    tables = _tables(languages)
    return LanguageIdentifier(
        tables["nb_ptc"],
        tables["nb_pc"],
        tables["nb_classes"].tolist(),
        # These are read a number at a time, which a memoryview does faster than NumPy.
        tables["tk_nextmove"].data,
        tables["tk_output"].data,
        norm_probs=True,
        tk_row=tables["tk_row"].data,
    )


def _tables(languages: Sequence[str]) -> Tables:
    name = hashlib.sha256(" ".join([version("py3langid"), *languages]).encode()).hexdigest()
    path = user_cache_path("charter") / f"languages-{name[:16]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return _mapped(path)
    tables = _unpacked(languages)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(content := io.BytesIO(), tables)
        write_atomically(path, content.getvalue())
        return _mapped(path)
    except OSError as error:
        logger.warning("The language identifier cannot be cached: %s", error)
        return tables


def _mapped(path: Path) -> Tables:
    return np.asarray(np.load(path, mmap_mode="r"))


def _unpacked(languages: Sequence[str]) -> Tables:
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.set_languages(languages)
    arrays = {name: np.asarray(getattr(model, name)) for name in TABLES}
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    return np.array(tuple(arrays.values()), np.dtype(fields, align=True))
