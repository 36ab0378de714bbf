"""Commands for profiles, and for the accreditation file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from allelebase.cli.common import (
    as_file,
    database,
    db_option,
    existing_file,
    json_option,
    lenders_option,
    level_option,
    location,
    prior_option,
    revision_option,
)
from allelebase.cli.output import print_json, print_table, say
from allelebase.errors import InvalidInput, Unavailable
from allelebase.figures import power_of_ten

if TYPE_CHECKING:
    from allelebase.service.receipts import Match, Matches
    from allelebase.service.replaying import Replay


@click.command()
@click.argument("profile_file", type=existing_file, required=False)
@click.option("--population", multiple=True, help="Repeat it to see several side by side.")
@click.option("--rule", type=click.Choice(["bayes", "nrc2", "size-bias"]), default="bayes", show_default=True)
@click.option("--theta", default=0.01, show_default=True, help="The coancestry coefficient.")
@click.option(
    "--relationship",
    type=click.Choice(["unrelated", "parent-child", "sibling", "half-sibling", "cousin"]),
    default="unrelated",
    show_default=True,
)
@click.option("--bound/--no-bound", default=None, help="The credible bound. On for up to 100 profiles.")
@click.option("--receipts/--no-receipts", default=None, help="Each locus's figures. On for up to 100 profiles.")
@click.option("--sensitivity", is_flag=True, help="Add a table across rules, priors and theta.")
@click.option(
    "--single-allele", type=click.Choice(["homozygote", "missing"]), help="What one allele beside an empty cell means."
)
@click.option("--replay", type=existing_file, help="Recompute a result that --json wrote.")
@prior_option
@lenders_option
@level_option
@revision_option
@json_option
@db_option
def match(profile_file: str | None, replay: str | None, as_json: bool, **options: Any) -> None:
    """The probability that another person has this profile.

    PROFILE_FILE is JSON, such as {"TH01": ["6", "9.3"]}, or any layout of genotypes that import reads.

    \b
    Examples:
      allelebase match case.json --population "NIST Caucasian" --json > receipt.json
      allelebase match export.txt --population "UK White" --population "UK Indian"
      allelebase match --replay receipt.json
    """
    from allelebase.service.receipts import Match

    if bool(profile_file) == bool(replay):
        raise click.UsageError("Give a PROFILE_FILE, or else --replay.")
    if replay:
        _replay(replay, options["revision"], as_json)
        return
    found = _matched(as_file(profile_file or "-"), options)
    results = [found] if isinstance(found, Match) else found.results
    for note in [] if isinstance(found, Match) else found.notes:
        say(note)
    if as_json:
        print_json(results[0] if len(results) == 1 else found)
    elif results[0].loci:
        for result in results:
            _print_match(result)
    else:
        click.echo(_method(results[0]))
        rows = (
            (r.sample, r.population, power_of_ten(-r.log10_likelihood_ratio), r.log10_likelihood_ratio) for r in results
        )
        print_table(["Sample", "Population", "Match probability", "log10 LR"], rows)


def _matched(path: str, options: dict[str, Any]) -> "Match | Matches":
    from click.core import ParameterSource

    from allelebase.service.questioned import json_profiles

    context, single_allele = click.get_current_context(), options.pop("single_allele")
    options.update(population=list(options["population"]), lenders=list(options["lenders"]) or None)
    given = json_profiles(Path(path))
    if given is not None:
        # The file may be a whole request. What is typed on the command line wins over it.
        typed = {
            name: value
            for name, value in options.items()
            if context.get_parameter_source(name) != ParameterSource.DEFAULT
        }
        options |= given | typed
    if not options["population"]:
        raise click.UsageError("Give --population. `allelebase populations` lists them.")
    return database().match(**options) if given else database().match_file(path, single_allele=single_allele, **options)


def _method(result: "Match") -> str:
    prior = f", prior {result.prior if isinstance(result.prior, str) else 'own'}" if result.rule == "bayes" else ""
    approximate = ", approximate counts" if result.approximate else ""
    rule = f"Rule {result.rule}{prior}, theta {result.theta:g}"
    return f"{rule}, {result.relationship}, revision {result.revision}{approximate}"


def _print_match(result: "Match") -> None:
    click.echo(
        f"{f'Sample {result.sample}' if result.sample else 'Profile'} in {result.population}\n{_method(result)}\n"
    )
    print_table(
        ["Locus", "Genotype", "Counts", "Total", "Probabilities", "Match probability", "Note"],
        (
            (
                locus.locus,
                ", ".join((result.profile or {})[locus.locus]),
                ", ".join(str(allele.count) for allele in locus.alleles),
                locus.total,
                ", ".join(f"{allele.probability:.4g}" for allele in locus.alleles),
                locus.match_probability,
                "; ".join(
                    [f"{a.allele} unseen" for a in locus.alleles if a.unseen]
                    + ["drop-out"] * (locus.genotype == "dropout")
                ),
            )
            for locus in result.loci or []
        ),
    )
    for locus, reason in (result.left_out or {}).items():
        click.echo(f"Left out: {locus} ({reason})")
    click.echo(f"\nMatch probability  {power_of_ten(-result.log10_likelihood_ratio)}")
    click.echo(f"Likelihood ratio   {power_of_ten(result.log10_likelihood_ratio)}")
    if bound := result.bound:
        click.echo(f"{100 * bound.level:g}% upper bound    {power_of_ten(-bound.log10_likelihood_ratio)}")
    click.echo()
    if result.populations:
        rows = (
            (p.population, power_of_ten(-p.log10_likelihood_ratio), "most cautious" * p.most_cautious)
            for p in result.populations
        )
        print_table(["Population", "Match probability", ""], rows)
    if result.sensitivity:
        table = ((s.rule, s.prior, s.theta, power_of_ten(-s.log10_likelihood_ratio)) for s in result.sensitivity)
        print_table(["Rule", "Prior", "Theta", "Match probability"], table)


def _replay(path: str, revision: str | None, as_json: bool) -> None:
    import os

    from allelebase.service.administration import is_missing_default
    from allelebase.service.replaying import replay
    from allelebase.strict_json import parse_json

    given = parse_json(Path(as_file(path)).read_bytes())
    receipts = given.get("results", [given]) if isinstance(given, dict) else None
    if not isinstance(receipts, list) or not receipts:
        raise InvalidInput(f"{os.path.basename(path)} is not a result of `allelebase match --json`.")
    try:
        opened = None if is_missing_default(location()) else database()
    except Unavailable as error:
        if location() is not None:
            raise
        say(f"{error} Replaying without it.")
        opened = None
    results = [opened.replay(receipt, revision) if opened else replay(receipt) for receipt in receipts]
    if as_json:
        print_json(results[0] if len(results) == 1 else results)
    else:
        for result in results:
            _print_replay(result)
    if not all(result.agrees for result in results):
        raise click.ClickException("The receipt's result does not follow from its own figures. It was altered.")


def _print_replay(result: "Replay") -> None:
    verdict = "as the receipt says" if result.agrees else "NOT what the receipt says"
    sample = f"{result.sample}, " if result.sample else ""
    click.echo(
        f"{sample}{result.population}, revision {result.revision}: "
        f"{power_of_ten(-result.log10_likelihood_ratio)}, {verdict}"
    )
    if result.not_today_because:
        click.echo(f"Today's data give no figure. {result.not_today_because}")
    if today := result.today:
        click.echo(
            f"Today, {today.population}, revision {today.revision}: {power_of_ten(-today.log10_likelihood_ratio)}"
        )
        rows = [
            (c.population, c.locus, c.allele, f"{c.count_then} of {c.total_then}", f"{c.count_now} of {c.total_now}")
            for c in result.changed_counts or []
        ]
        print_table(["Population", "Locus", "Allele", "Then", "Now"], rows) if rows else click.echo(
            "None of its counts changed."
        )


@click.command()
@json_option
@db_option
def validate(as_json: bool) -> None:
    """Run published worked examples against this installation, and print a dated report.

    It uses a scratch database, and leaves yours alone.

    \b
    Example:
      allelebase validate > validation.txt
    """
    from allelebase.service.validation import validate as run

    report = run()
    if as_json:
        print_json(report)
    else:
        click.echo(f"Validation of {report.software}, {report.time}\n{report.environment}\n")
        rows = (
            ("pass" if c.passed else "FAIL", c.name, f"{c.expected:.8g}", f"{c.computed:.8g}", c.source)
            for c in report.checks
        )
        print_table(["Result", "Check", "Expected", "Computed", "Source"], rows)
        click.echo(f"\n{sum(check.passed for check in report.checks)} of {len(report.checks)} checks pass.")
    if not report.passed:
        sys.exit(1)


COMMANDS = [match, validate]
