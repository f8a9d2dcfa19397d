"""How long importing, re-importing, exporting and `charter check` take."""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from rules.formats.folder import Folder, Manifest, read_folder, write_folder
from rules.formats.reading import read_prompt
from rules.formats.reimport import reimport
from tests.shared_data import DATA

SMALL = DATA / "prompts/tau2-airline-policy.md"
LARGE = DATA / "prompts/openai-model-spec.md"
SHAPES = {"one word": "x", "tiny paragraphs": "a\n\n", "tiny items": "- a b\n", "Chinese": "句子。"}


def timed(label, function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    print(f"{label}: {time.process_time() - start:.2f} s CPU")
    return result


def bench_import():
    for times in (1, 5, 25):
        data = LARGE.read_bytes() * times
        timed(f"import {len(data):,} bytes of prose", read_prompt, data)
    for shape, unit in SHAPES.items():
        data = (unit * (2_000_000 // len(unit))).encode()
        timed(f"import 2,000,000 characters, {shape}", read_prompt, data)


def bench_reimport_and_folder():
    words = sorted({word for word in LARGE.read_text().split() if word.isalpha()})
    choose = random.Random(0).choices
    for count in (1_000, 10_000):
        lines = [" ".join(choose(words, k=20)) for _ in range(count)]
        before = read_prompt("\n\n".join(lines).encode()).catalogue
        after = read_prompt("\n\n".join(f"Now {line}" for line in lines).encode()).catalogue
        later = timed(f"re-import {count:,} rules, all edited", reimport, before, after)
        print(f"  keys kept: {len(later.rules_by_key.keys() & before.rules_by_key.keys()):,}")
        with TemporaryDirectory() as directory:
            folder = Folder(Manifest(prompt="bench"), before)
            timed(f"write a folder of {count:,} rules", write_folder, Path(directory), folder)
            timed(f"read a folder of {count:,} rules", read_folder, Path(directory))


def check(label, path, environment):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [Path(sys.executable).with_name("charter"), "check", path, "--format", "json"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    assert result.stdout.startswith("{"), result.stderr
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    mode = "words alone" if "words alone" in result.stderr else "with embeddings"
    print(f"check {path.name}, {label}, {mode}: {seconds:.2f} s, {cpu:.2f} s CPU")


def bench_check():
    from huggingface_hub.constants import HF_HOME

    for path in (SMALL, LARGE):
        with TemporaryDirectory() as cache:
            # No vectors are cached yet, but the model is where it was.
            environment = {**os.environ, "XDG_CACHE_HOME": cache, "HF_HOME": HF_HOME}
            check("cold", path, environment)
            check("again", path, environment)


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit("../shared/data is absent")
    bench_check()
    bench_import()
    bench_reimport_and_folder()
