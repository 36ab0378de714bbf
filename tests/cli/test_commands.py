import json
import shlex
import subprocess
import sys
from typing import get_args

import click
import pytest

from allelebase.cli import bayes, common, data
from allelebase.cli.main import cli
from allelebase.service.exporting import ExportFormat
from allelebase.service.parameters import PriorName
from tests.samples import HEADER, OSLO


def every_command(group=cli, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from every_command(command, (*path, name))


def test_every_help_has_an_example():
    assert [path for path, command in every_command() if f"allelebase {' '.join(path)}" not in command.help] == []


def test_choices_are_the_services():
    assert (list(get_args(ExportFormat)), list(get_args(PriorName))) == (data.EXPORT_FORMATS, common.PRIORS)


def test_help_loads_no_heavy_module():
    script = "import sys, allelebase.cli.main; print({'numpy', 'sqlalchemy', 'flask', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("name", bayes._EXAMPLES)
def test_the_bayes_examples_run(command, name):
    arguments = ["bayes", name, *shlex.split(bayes._EXAMPLES[name])]
    assert json.loads(command(*arguments, "--json").stdout).keys() & {"posterior", "prior"}
    assert "Value" in command(*arguments).stdout


def test_a_working_day(command, new_place, write, monkeypatch, tmp_path):
    monkeypatch.setenv("ALLELEBASE_DB", new_place())
    assert "allelebase init" in command("log", fails=True).stderr
    command("init", "--empty")
    assert 'dataset "oslo" at revision 1' in command("import", "-", "--name", "oslo", input=OSLO).stdout
    assert "row 2" in command("import", write(HEADER + "A,x,1,-1\n"), fails=True).stderr
    assert (
        json.loads(command("query", "oslo", "th01", "6", "--prior", "uniform", "--json").stdout)["probability"]
        == 31 / 104
    )
    assert "other" in command("query", "Oslo", "TH01").stdout
    answers = command(
        "query", "--file", write("Locus;Allele;Population\nTH01;9,3;Oslo\nvWA;17;Oslo\n")
    ).stdout.splitlines()
    assert [line.split(",")[4:6] for line in answers] == [["status", "count"], ["observed", "50"], ["no_data", ""]]
    command("tag", "v1")
    receipt = command("match", write('{"TH01": ["6", "7"]}', "case.json"), "--population", "Oslo", "--json").stdout
    command("retract", "oslo", "--reason", "swapped plates")
    assert "as the receipt says" in command("match", "--replay", write(receipt, "receipt.json")).stdout
    assert (
        "altered"
        in command("match", "--replay", "-", input=receipt.replace('"count": 30', '"count": 3'), fails=True).stderr
    )
    assert "swapped plates" in command("log").stdout
    assert "5 counts changed" in command("diff", "v1", "2").stdout
    command("export", "--revision", "v1", "-o", tmp_path / "out.csv")
    assert sorted((tmp_path / "out.csv").read_text().splitlines()) == sorted(OSLO.splitlines())
    secret = command("token", "create", "robot").stdout
    assert len(secret.split()) == 1 and secret.strip() not in command("token", "list").stdout
    command("token", "revoke", "robot")
    assert "--force" in command("db", "downgrade", fails=True).stderr
    command("db", "downgrade", "--force")
    command("db", "upgrade")
    assert command("db", "current").stdout.strip() in command("db", "history").stdout
    command("db", "copy", tmp_path / "backup.db")
    assert "nothing is damaged" in command("--db", tmp_path / "backup.db", "db", "check").stdout


def test_a_receipt_replays_with_no_database(command, reference, write):
    profile = write("Sample,TH01,TH01\na,6,7\nb,9,9\n")
    receipts = command("match", profile, "--population", "UK White", "--json", "--db", reference.location).stdout
    assert command("match", "--replay", "-", input=receipts).stdout.count("as the receipt says") == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("populations --search navajo", "286"),
        ("loci --search penta", "Penta C"),
        ("datasets", "Open Government"),
        ("fst 'UK White'", "Hudson"),
    ],
)
def test_listings(command, reference, arguments, words):
    assert words in command(*shlex.split(arguments), "--db", reference.location).stdout
