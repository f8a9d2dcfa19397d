"""Generated requests and files, sent to a real server on each database. None may get a 5xx."""

import json
import os
import random
from functools import partial

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest

from charter_client.render import resident_text
from rules.formats.decoding import decode
from rules.formats.errors import FormatError
from rules.formats.reading import read_prompt
from tests.faults.callers import Caller
from tests.faults.stack import Stack
from tests.rules.formats.test_splitting import FRAGMENTS
from tests.scripted_model import ScriptedModel
from tests.workflow import ANSWERS, add, ok

SEED = int(os.environ.get("FUZZ_SEED", "1"))
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "10"))
PROMPT = "prompts/bike-hire"
NEVER = "webhooks"
"""The server would look up the hosts that were generated, and call them."""
ENDINGS = ("close", "cancel", "deactivate", "purge", "rollback")
EXTREMES = {
    int: (-1, 0, 2**15, 2**31, 2**63, 10**30),
    float: (1e308, -1e308, 5e-324),
    str: (
        *("a\0b", "²", " ", "%s_\\", "İ" * 80, "x" * 300, "word " * 1_000, "9" * 30),
        *("0001-01-01", "9999-12-31", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
    ),
}
"""Values past what a column or a date can hold, which a few generated examples seldom reach."""
fuzzing = partial(settings, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def demo(request, tmp_path_factory):
    with (
        Stack(tmp_path_factory.mktemp(request.param)) as stack,
        ScriptedModel(lambda asked: "[]") as model,
    ):
        stack.env |= model.environ
        if request.param == "postgresql":
            stack.postgres()
        stack.node = stack.web("--demo")
        yield stack


def caller(demo, role, user):
    return Caller([demo.node], demo.token(role, tenant="demo", user=user))


def real_objects(admin, agent):
    """Values that exist, by the name of a field, or of the collection before an id in a path."""

    def listed(path, field="id"):
        return [each[field] for each in admin.get(path)["results"]]

    edits = [add(f"rule-{random.getrandbits(32)}")]
    ok(admin("POST", f"{PROMPT}/changes", {"title": "A", "answers": ANSWERS, "edits": edits}), 201)
    admin("POST", f"{PROMPT}/incidents", {"title": "A wrong answer"})
    admin("POST", f"{PROMPT}/runs/adherence", {})
    for path in ("profile.md", "topics/bikes.md"):
        agent("PUT", f"subjects/alice/files/{path}", {"body": "Rides to work."})
    releases, rules = listed(f"{PROMPT}/releases", "number"), listed(f"{PROMPT}/rules", "key")
    return {
        **dict.fromkeys(("slug", "prompt", "prompts"), ("bike-hire",)),
        **dict.fromkeys(("environment", "environments"), ("production", "staging")),
        **dict.fromkeys(("release", "releases"), releases),
        **dict.fromkeys(("key", "rules", "retirement"), rules),
        **dict.fromkeys(("files", "history"), ("profile.md", "topics/bikes.md")),
        **dict.fromkeys(("subject", "subjects"), ("alice",)),
        **dict.fromkeys(("trace", "traces"), listed(f"{PROMPT}/traces?limit=5")),
        "cases": listed(f"{PROMPT}/cases"),
        "changes": listed(f"{PROMPT}/changes")[:4],
        "fingerprints": listed(f"{PROMPT}/releases", "fingerprint"),
        "incidents": listed(f"{PROMPT}/incidents"),
        "members": listed("members"),
        "revision": (1,),
        "runs": listed(f"{PROMPT}/runs"),
        "tokens": listed("tokens"),
    }


def aimed(value, real, chance, name=""):
    """The value with most names and ids made real, to get past the look-up, and some extreme."""
    if isinstance(value, dict):
        return {key: aimed(inner, real, chance, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [aimed(inner, real, chance, name) for inner in value]
    if real.get(name) and chance.random() < 0.8:
        return chance.choice(real[name])
    if type(value) in EXTREMES and chance.random() < 0.25:
        return chance.choice(EXTREMES[type(value)])
    return value


def cases_for(operation):
    cases = []
    for mode in GenerationMode:

        @seed(SEED)
        @fuzzing(max_examples=EXAMPLES)
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        try:
            collect()
        except (Unsatisfiable, SkipTest):
            assert cases, operation.label
    return cases


PIECES = st.sampled_from(FRAGMENTS) | st.text(max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | PIECES | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(PIECES, inner, max_size=3),
    max_leaves=6,
)
MESSAGES = st.lists(st.fixed_dictionaries({"role": st.just("system") | VALUES, "content": VALUES}))
EXPORTS = st.fixed_dictionaries(
    {"name": st.just("support") | VALUES, "prompt": VALUES | MESSAGES},
    optional={"type": st.sampled_from(["text", "chat"]), "version": VALUES, "labels": VALUES},
)
YAML = st.sampled_from(
    [
        *("description: ", "globs: ", "alwaysApply: ", "name: ", "applyTo: ", "\n", "  ", "- "),
        *("&a ", "*a", "<<: ", "? ", "[", "]", "{", "}", "!!binary ", "!!set ", "2027-13-45"),
        *('"\\0"', '"\\ud800"', ".nan", "0o9", "9" * 5_000, "true", "|", "*.py"),
    ]
)
TEXTS = st.lists(PIECES, max_size=40).map("".join)
FILES = st.one_of(
    st.binary(max_size=40),
    TEXTS.map(str.encode),
    (EXPORTS | st.lists(EXPORTS, max_size=2)).map(json.dumps).map(str.encode),
    st.tuples(st.lists(YAML, max_size=8).map("".join), TEXTS).map(
        lambda parts: "---\n{}\n---\n{}".format(*parts).encode()
    ),
)
NAMES = st.sampled_from(["a.md", "a.txt", "a.json", "a.mdc", "SKILL.md", "a.instructions.md"])


@seed(SEED)
@fuzzing(max_examples=300 * EXAMPLES)
@given(FILES, NAMES)
def test_any_file_is_refused_with_a_cause_or_keeps_its_text(content, name):
    try:
        imported = read_prompt(content, name)
    except FormatError:
        return
    text = resident_text(imported.catalogue)
    assert text.strip()
    assert not imported.verbatim or decode(content).endswith(text)


def test_no_file_breaks_the_import_endpoint(demo):
    admin = caller(demo, "admin", "importer")

    @seed(SEED)
    @fuzzing(max_examples=15 * EXAMPLES)
    @given(FILES, NAMES)
    def upload(content, name):
        response = admin.once("POST", "prompts/fuzzed/import", files={"file": (name, content)})
        assert response.status_code in (201, 400), response.text

    upload()


def test_no_generated_request_gets_a_server_error(demo):
    url, accept = f"{demo.node.url}/api/schema", {"Accept": "application/json"}
    document = httpx.get(url, headers=accept, timeout=60)
    schema = schemathesis.openapi.from_dict(document.json()).exclude(path_regex=NEVER)
    operations = [result.ok() for result in schema.get_all_operations()]
    # What destroys objects comes last, and the prompt itself last of all.
    operations.sort(
        key=lambda o: (o.method == "delete" and 9 - o.path.count("/"), o.path.endswith(ENDINGS))
    )
    admin, agent = caller(demo, "admin", "fuzzer"), caller(demo, "agent", "fuzzer")
    real, chance = real_objects(admin, agent), random.Random(SEED)
    # The callers' own member and tokens are the newest, and must outlive the run.
    own = {"members": {max(real["members"])}, "tokens": set(sorted(real["tokens"])[-2:])}
    sent, accepted, errors = 0, set(), {}
    for operation in operations:
        assert NEVER not in operation.path
        parts = operation.path.split("/")
        for case in cases_for(operation):
            for name, value in case.path_parameters.items():
                collection = parts[parts.index(f"{{{name}}}") - 1]
                value = aimed(value, real, chance, collection)
                is_own = str(value) in map(str, own.get(collection, ()))
                case.path_parameters[name] = 0 if is_own else value
            case.query, case.body = aimed(case.query, real, chance), aimed(case.body, real, chance)
            for who in (admin, agent):
                headers = {"Authorization": f"Bearer {who.token}"}
                response = case.call(base_url=demo.node.url, headers=headers, timeout=60)
                sent += 1
                if response.status_code < 300:
                    accepted.add(operation.label)
                if response.status_code >= 500:
                    errors[operation.label] = f"{response.request.url} {case.body!r:.500}"
    print(f"\n{sent} requests to {len(operations)} operations; {len(accepted)} accepted some")
    assert not errors, f"{json.dumps(errors, indent=1)}\nThe tracebacks are in {demo.node.log}"
    assert "Traceback" not in demo.node.log.read_text(), f"A job failed: see {demo.node.log}"
    assert admin.once("GET", "members").is_success
    assert len(accepted) > 0.7 * len(operations)
