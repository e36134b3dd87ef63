"""The manual's code runs, and its links lead somewhere."""

import codeop
import inspect
import re
from pathlib import Path

import pytest

from mnemolog import MemoryStore, Space
from mnemolog.infrastructure.read_tables.tables import TABLES

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*MANUAL, *sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("[a-z]*/README.md"))]
RUNNABLE = [
    f"docs/{name}.md"
    for name in ("api", "auditing", "change", "concepts", "forgetting", "importing", "prompts")
]
WALKTHROUGHS = ["README.md", "docs/tutorial.md", "docs/guide-backend.md", "docs/read-tables.md"]
FOLDERS = "api|benchmarks|docs|domain|examples|infrastructure|projections|src|tests|training|\\.ci"
SOURCE_PATH = re.compile(rf"(?<![\w/.-])(?:{FOLDERS})/[\w/.-]*[\w/]")
CODE_AND_OUTPUT = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
RANDOM_START_OF_AN_ID = re.compile(r"\b[0-9a-f]{8}-(?=\d)")


def slug(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert any("assert" in block for block in blocks)
    names = {}
    for block in blocks:
        exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("page", WALKTHROUGHS)
def test_each_block_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    steps = CODE_AND_OUTPUT.findall((ROOT / page).read_text(encoding="utf-8"))
    assert any(shown for _, shown in steps)
    names = {}
    for code, shown in steps:
        exec(compile(code, page, "exec"), names)
        printed = RANDOM_START_OF_AN_ID.sub("3f9a1c2b-", capsys.readouterr().out)
        if page == "README.md":  # It alone runs on the system's clock.
            printed = re.sub(r"\d{4}-\d\d-\d\d", "2026-03-02", printed)
        assert printed == shown, code


@pytest.mark.parametrize("page", WALKTHROUGHS)
def test_each_block_can_be_pasted_at_a_python_prompt(page):
    """There a blank line ends an indented block, and nothing else does."""
    for code, _ in CODE_AND_OUTPUT.findall((ROOT / page).read_text(encoding="utf-8")):
        typed = []
        for line in [*code.splitlines(), ""]:
            typed.append(line)
            if codeop.compile_command("\n".join(typed), page):
                typed = []
        assert typed == []


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def is_there(path, heading=""):
    if not path.exists():
        return False
    if not heading:
        return True
    return heading in map(slug, re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading_in_it(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    dead = [link for link in links if not is_there(page.parent / (link[0] or page), link[1])]
    assert dead == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_source_paths_that_a_page_names_exist(page):
    paths = SOURCE_PATH.findall(page.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_the_source_names_exist():
    named = set()
    for folder in ("api", "benchmarks", "domain", "examples", "infrastructure", "projections"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".py", ".html"):
                named.update(re.findall(r"(docs/[\w-]+\.md)#?([\w-]*)", file.read_text("utf-8")))
    assert named
    assert [(file, heading) for file, heading in named if not is_there(ROOT / file, heading)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in MANUAL if f"({name_of(page)})" not in readme] == []


def test_the_api_page_names_every_method():
    named = set(re.findall(r"`(?:store\.)?(\w+)", (ROOT / "docs/api.md").read_text()))
    methods = set()
    for cls in (MemoryStore, Space):
        methods.update(name for name, _ in inspect.getmembers(cls, inspect.isfunction))
    assert {name for name in methods - named if not name.startswith("_")} == set()


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_the_columns_of_a_read_table_are_listed_and_those_with_content_marked(table):
    page = (ROOT / "docs/read-tables.md").read_text(encoding="utf-8")
    start = f"| `{table.name.removeprefix('mnemolog_')}` |"
    [row] = [line for line in page.splitlines() if line.startswith(start)]
    listed = row.split("|")[3]
    assert set(re.findall(r"`(\w+)`", listed)) == set(table.columns)
    assert set(re.findall(r"`(\w+)`†", listed)) == table.content
