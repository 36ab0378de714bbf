"""The docs' examples are run, and what they show must be what comes out."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from allelebase.api.routes import ROUTES
from allelebase.cli.main import cli
from allelebase.formats.options import ImportOptions, choices_of
from tests.conftest import need
from tests.processes import serving

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EVERYTHING = "".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(page):
    """Each fenced block's words after the fence, and its text."""
    return [
        (info.split(), text) for info, text in re.findall(r"^```(\w.*)\n((?:.*\n)*?)```", page.read_text("utf-8"), re.M)
    ]


def without_spaces(text):
    return "".join(text.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, reference_copy, tmp_path, monkeypatch):
    monkeypatch.setenv("ALLELEBASE_DB", reference_copy)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    for info, text in blocks(page):
        if len(info) > 1:
            Path(info[1]).write_text(text, encoding="utf-8")
    python = doctest.DocTestParser().get_doctest(
        "\n".join(t for info, t in blocks(page) if info == ["pycon"]), {}, "", "", 0
    )
    assert not doctest.DocTestRunner().run(python).failed

    steps = re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(t for info, t in blocks(page) if info == ["console"]), re.M
    )
    script = "set -e; exec 2>&1\n" + "".join(f"{line}\necho '<end>'\n" for line, _ in steps)
    with ExitStack() as stack:
        if "curl" in script:
            need(shutil.which("curl"), "curl")
            script = script.replace("http://127.0.0.1:8000", stack.enter_context(serving(reference_copy)).url)
        shell = [need(shutil.which("bash"), "bash"), "-c", script.replace("curl ", "curl -sSf --noproxy '*' ")]
        done = subprocess.run(shell, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    for (line, shown), output in zip(steps, done.stdout.split("<end>"), strict=False):
        pattern = ".*".join(map(re.escape, map(without_spaces, (shown or "...").split("..."))))
        assert re.fullmatch(pattern, without_spaces(output)), f"{line}\n{output}"


def test_each_layouts_example_is_read_as_that_layout(command, scratch, write):
    examples = [(info, text) for info, text in blocks(ROOT / "docs/formats.md") if len(info) > 1]
    assert [Path(info[1]).stem for info, _ in examples] == choices_of("format")
    for (_, name, *options), text in examples:
        report = command("import", write(text, name), *options, "--db", scratch.location).stdout
        assert f"Read as {Path(name).stem}:" in report


def test_nothing_is_undocumented():
    names = [f"allelebase {name}" for name in cli.commands] + [
        f"--{name.replace('_', '-')}" for name in ImportOptions.__struct_fields__
    ]
    names += [r.path.split("/")[-1] if "bayes" in r.path else f"{r.method} {r.path.partition('<')[0]}" for r in ROUTES]
    assert [name for name in names if name not in EVERYTHING] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text("utf-8").lower()
