from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charter_client.catalogue import LAYERS, PRIORITIES, Catalogue, Rule, Scenario, Settings, Tool
from rules.formats.errors import FormatError
from rules.formats.folder import Folder, Manifest, read_folder, write_folder
from rules.formats.reading import read_prompt
from tests.shared_data import PROMPT_FILES, needs_data

SHOP = Folder(
    Manifest(prompt="shop", release=3, base="0123"),
    Catalogue(
        rules=(
            Rule(key="leak", title="Leaks", body="Never leak.", priority="P0-SEC", layer="L0"),
            Rule(key="tone", body="  - Be kind.\n  - Be brief.", position=1.5),
        ),
        scenarios=(Scenario(key="billing", description="Money"),),
        tools=(Tool(key="search"),),
    ),
)


@pytest.fixture
def root(tmp_path):
    write_folder(tmp_path, SHOP)
    return tmp_path


def round_trip(catalogue):
    folder = replace(SHOP, catalogue=catalogue)
    with TemporaryDirectory() as directory:
        write_folder(Path(directory), folder)
        assert read_folder(Path(directory)) == folder


AWKWARD = [
    "---",
    "\n",
    "\r\n",
    " ",
    "no",
    "010",
    ": ",
    "#",
    "\x85",
    "\ufeff",
    "[P0-SEC] ",
    "<<<<<<< ",
]
letters = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=5)
texts = st.lists(st.sampled_from(AWKWARD) | letters, max_size=5).map("".join)
lists = st.lists(texts, max_size=2).map(tuple)
spaces = st.text(" \n\t", max_size=3)
keys = st.sampled_from(["a", "A", "con", "1e3", "a.md", "𠮷" * 80]) | st.text(
    "aZ客_", min_size=1, max_size=9
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)


def several(records, order=lambda record: record.key):
    unique = st.lists(records, max_size=4, unique_by=lambda record: record.key)
    return unique.map(lambda found: tuple(sorted(found, key=order)))


rules = st.builds(
    Rule,
    key=keys,
    body=texts,
    title=texts,
    priority=st.sampled_from(PRIORITIES),
    layer=st.sampled_from(LAYERS),
    position=st.floats(allow_nan=False, allow_infinity=False),
    triggers=lists,
    replies=st.dictionaries(texts, texts, max_size=2),
    expires_on=st.sampled_from(["", "2027-01-04"]),
    gap=spaces,
    tag_gap=st.none() | spaces,
)
catalogues = st.builds(
    Catalogue,
    rules=several(rules, lambda rule: (rule.position, rule.key)),
    scenarios=several(st.builds(Scenario, key=keys, description=texts, patterns=lists)),
    tools=several(
        st.builds(Tool, key=keys, schema=st.dictionaries(texts, json_values, max_size=2))
    ),
    settings=st.builds(Settings, print_tags=st.booleans(), variables=lists, ending=spaces),
)


@given(catalogues)
def test_any_catalogue_is_read_back_as_it_was_written(catalogue):
    round_trip(catalogue)


@needs_data
@pytest.mark.parametrize("path", PROMPT_FILES, ids=lambda path: path.name)
def test_published_prompts_are_read_back_as_they_were_written(path):
    round_trip(read_prompt(path.read_bytes(), path.name).catalogue)


def test_a_rule_is_readable_markdown(root):
    assert (root / "rules/leak.md").read_text() == (
        "---\nkey: leak\ntitle: Leaks\npriority: P0-SEC\nposition: 0\n---\n\nNever leak.\n"
    )
    assert read_folder(root).places["leak"] == (root / "rules/leak.md", 8)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: b"\n" + data + b" \n\n",
        lambda data: data.replace(b"---\n\n", b"--- \n").replace(b"P0-SEC", b"p0-sec "),
    ],
)
def test_an_editors_habits_change_nothing(root, save):
    for path in root.rglob("*.*"):
        path.write_bytes(save(path.read_bytes()))
    (root / "rules/.DS_Store").write_bytes(b"\0")
    (root / "rules/tone.md~").write_text("A backup.")
    assert read_folder(root) == SHOP


def test_a_file_of_plain_text_is_a_new_last_rule(root):
    (root / "rules/safety").mkdir()
    (root / "rules/safety/weapons.MD").write_text("[P0-SEC] No weapons.\n")
    assert read_folder(root).catalogue.rules[-1] == Rule(
        key="weapons", body="No weapons.", priority="P0-SEC", layer="L0", position=2, tag_gap=" "
    )


def test_values_stay_as_typed_and_the_layer_follows_the_priority(root):
    (root / "rules/new.md").write_text(
        "---\ntitle: 010\npriority: P3-EX\nreplies: {no: on}\n---\nHi"
    )
    rule = read_folder(root).catalogue.rules_by_key["new"]
    assert (rule.title, rule.layer, rule.replies) == ("010", "L3", {"no": "on"})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rules/a.md", "---\nprority: MEM\n---\nHi", "no field “prority”. Use one of: key"),
        ("rules/a.md", "---\nkey: a\ntitle: When: x\n---\nHi", "Line 3 is not valid YAML"),
        ("rules/a.md", "---\nlayer: L0\nlayer: L1\n---\nHi", "“layer” is given twice"),
        ("rules/a.md", "---\ntitle: &t a\nsource: *t\n---\nHi", "aliases are not supported"),
        ("rules/a.md", "---\ntriggers: refund\n---\nHi", "triggers: .* valid list"),
        ("rules/a.md", "---\nposition: nan\n---\nHi", "position: Give an ordinary number"),
        ("rules/a.md", "---\ngap: \\n\n---\nHi", "gap: Give only white space"),
        ("rules/a.md", "---\npadding: x\n---\nHi", "padding: Give the white space"),
        ("rules/a.md", "---\nkey: a\nHi", "needs a line of just ---"),
        ("rules/a.md", "---\nkey: a\n---\n", "has no text"),
        ("rules/a.md", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> x\n", "merge conflict"),
        ("rules/z.md", "---\nkey: tone\n---\nHi", "key tone is also in .*tone.md"),
        ("rules/my rule.md", "Hi", "“my rule” cannot be a key"),
        ("rules/a.txt", "Hi", "end in .md"),
        ("scenarios/a.yaml", "", "The file is empty"),
        ("scenarios/a.yaml", "risk: a\n---\nrisk: b", "no --- between"),
        ("scenarios/a.yaml", "- a", "name: value"),
        pytest.param("scenarios/a.yaml", "[" * 900, "nested too deeply", id="deep"),
        ("tools/a.json", '{"schema": {"a": NaN}}', "not valid JSON"),
        ("tools/a.json", "[]", "JSON object"),
        ("charter.yaml", "prompt: a\nsettings:\n  approvals: two", "approvals: .* integer"),
        ("charter.yaml", "", "prompt: Field required"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(root, name, content, cause):
    (root / name).write_text(content)
    with pytest.raises(FormatError, match=f"{name}: .*{cause}"):
        read_folder(root)


def test_exporting_again_removes_retired_rules_and_nothing_else(root):
    (root / "README.md").write_text("Ours.")
    later = replace(SHOP, catalogue=Catalogue(rules=SHOP.catalogue.rules[:1]))
    assert write_folder(root, later) is None
    assert read_folder(root) == later
    assert (root / "README.md").exists()


def test_exporting_over_edits_saves_them(root):
    edits = {"rules/tone.md": "Be curt.", "rules/drafts/new.md": "---\nunfinished"}
    (root / "rules/drafts").mkdir()
    for name, text in edits.items():
        (root / name).write_text(text)
    saved = write_folder(root, SHOP)
    assert {name: (saved / name).read_text() for name in edits} == edits
    assert read_folder(root) == SHOP
    assert write_folder(root, SHOP) is None


def test_another_prompts_folder_is_not_overwritten(root):
    with pytest.raises(FormatError, match="holds the prompt shop"):
        write_folder(root, Folder(Manifest(prompt="desk"), Catalogue()))
    assert read_folder(root) == SHOP


def test_files_that_charter_did_not_write_are_not_overwritten(root):
    (root / "charter.yaml").unlink()
    with pytest.raises(FormatError, match="did not write"):
        write_folder(root, replace(SHOP, catalogue=Catalogue()))
    assert (root / "rules/tone.md").exists()
