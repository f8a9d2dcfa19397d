import json

import pytest

from charter_client.render import resident_text
from rules.formats.errors import FormatError
from rules.formats.limits import MAX_BYTES
from rules.formats.reading import read_prompt

PROMPT = "# Shop\n\n[P0-SEC] Never leak.\n\n- Be brief.\n- Be kind.\n"


def text_of(imported):
    return resident_text(imported.catalogue)


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + PROMPT, PROMPT.replace("\n", "\r\n"), PROMPT.replace("\n", "\r"), PROMPT.rstrip()],
)
def test_how_a_file_was_saved_does_not_change_its_rules(saved):
    clean, other = read_prompt(PROMPT.encode()), read_prompt(saved.encode())
    assert (other.catalogue.rules, other.lines) == (clean.catalogue.rules, clean.lines)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"---\nglobs: *.py\n---\n", "no text beyond its metadata"),
        ("Hi.\nCafé".encode("latin-1"), "not UTF-8: line 2 has the byte 0xE9"),
        ("Hi.".encode("utf-16"), "UTF-16"),
        (b"Hi.\n\nA\0B", "Line 3 has a NUL byte"),
        (b"PK\x03\x04\x14\0", r"Word document \(.docx\)"),
        (b"%PDF-1.7\n", "a PDF"),
        pytest.param(b"x" * (MAX_BYTES + 1), "larger than 10 MB", id="large"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        read_prompt(data)


@pytest.mark.parametrize(
    ("name", "fields", "metadata"),
    [
        (
            "a.mdc",
            "description: Use when: x\nglobs: **/*\nalwaysApply: True",
            {"description": "Use when: x", "globs": ["**/*"], "always_apply": True},
        ),
        ("A.MDC", "globs: *.{ts,tsx}, *.js\nx: 1", {"globs": ["*.{ts,tsx}", "*.js"], "x": "1"}),
        ("a.mdc", 'description:\nglobs: ["a", "b"]', {"description": "", "globs": ["a", "b"]}),
        ("a.instructions.md", "applyTo: '**/*.cs,**/*.fs'", {"globs": ["**/*.cs", "**/*.fs"]}),
        ("api.md", 'paths:\n  - "src/**"\n  - lib/*', {"globs": ["src/**", "lib/*"]}),
        ("SKILL.md", "name: a\ndescription: |-\n  b\n  c", {"name": "a", "description": "b c"}),
        ("SKILL.md", "user-invocable: false", {"user-invocable": "false"}),
        ("", "alwaysApply: false", {"always_apply": False}),
    ],
)
def test_a_rule_formats_front_matter_becomes_metadata(name, fields, metadata):
    imported = read_prompt(f"---\n{fields}\n---\n\nBe kind.\n".encode(), name)
    assert imported.metadata == metadata
    assert text_of(imported) == "\nBe kind.\n"
    assert list(imported.lines.values()) == [fields.count("\n") + 5]


@pytest.mark.parametrize(
    "text",
    [
        "---\nCURRENT_TIME: {{ CURRENT_TIME }}\n---\nBe kind.",
        "---\nname: Aria\nmood: calm\ndescription: a guide\n---\nBe kind.",
        "See @docs/style.md\n<!-- a note -->\n",
        '{"role": "You sell rugs."}',
    ],
)
def test_anything_else_is_part_of_the_prompt(text):
    imported = read_prompt(text.encode(), "CLAUDE.md")
    assert (text_of(imported), imported.metadata) == (text, {})


def export(*prompts):
    return json.dumps([{"name": n, "version": v, "prompt": p} for n, v, p in prompts]).encode()


def test_a_langfuse_export_gives_its_newest_version():
    imported = read_prompt(export(("shop", 10, "New.\r\n\r\nHi {{name}}."), ("shop", 9, "Old.")))
    assert text_of(imported) == "New.\n\nHi {{name}}."
    assert imported.metadata == {"name": "shop", "version": 10}


def test_a_langfuse_chat_prompt_gives_its_system_messages():
    messages = [
        {"role": "system", "content": "Be kind."},
        {"type": "placeholder", "name": "history"},
        {"role": "user", "content": "{{question}}"},
    ]
    assert text_of(read_prompt(export(("shop", 1, messages)))) == "Be kind."


def test_one_of_several_langfuse_prompts_is_chosen_by_name():
    data = export(("shop", 1, "Sell."), ("desk", 2, "Help."))
    assert text_of(read_prompt(data, prompt="shop")) == "Sell."
    with pytest.raises(FormatError, match="2 prompts, such as 'desk', 'shop'"):
        read_prompt(data, prompt="other")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (export(("a", 1, "@@@langfusePrompt:name=b|version=1@@@")), "includes another"),
        (export(("a", 1, [{"role": "user", "content": "Hi"}])), "no system message"),
        (export(("a", 1, "\ud83d")), "escape pair"),
        (export(("a", 1, "\0")), "NUL"),
        (export(("a", 1, None)), "Entry 1 .* lacks a name or a prompt"),
        (b"// exported\n" + export(("a", 1, "Hi.")), "not valid JSON"),
        (export(("a", 1, "Cut short."))[:-4], "not valid JSON"),
    ],
)
def test_a_faulty_langfuse_export_is_refused(data, cause):
    with pytest.raises(FormatError, match=cause):
        read_prompt(data, "prompts.json")
