"""Commands that ask about alleles and populations."""

from typing import TYPE_CHECKING, Any

import click

from allelebase.cli.common import (
    as_file,
    database,
    db_option,
    every_item,
    existing_file,
    json_option,
    lenders_option,
    level_option,
    prior_option,
    revision_option,
)
from allelebase.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from allelebase.service.estimates import Estimate


@click.command()
@click.argument("population", required=False)
@click.argument("locus", required=False)
@click.argument("allele", required=False)
@click.option(
    "--file", type=existing_file, help="A table of queries: population, locus, allele. Answers stream as CSV."
)
@click.option("--threshold", type=float, help="Also give the probability that the frequency is above this.")
@prior_option
@lenders_option
@level_option
@revision_option
@json_option
@db_option
def query(
    population: str | None, locus: str | None, allele: str | None, file: str | None, as_json: bool, **options: Any
) -> None:
    """How probable is an allele? With no ALLELE, every allele of the locus.

    \b
    Examples:
      allelebase query "NIST Caucasian" TH01 9.3
      allelebase query "UK White" SE33 --prior uniform --json
      allelebase query afr rs1271212224 --threshold 0.001
      allelebase query --file queries.csv > answers.csv
    """
    options["lenders"] = list(options["lenders"]) or None
    if file and not locus:
        from allelebase.cli.query_file import answer_file

        answer_file(database(), as_file(file), population, as_json, options)
    elif file or not (population and locus):
        raise click.UsageError("Give a POPULATION and a LOCUS, or else --file.")
    elif allele:
        estimate = database().probability(population, locus, allele, **options)
        print_json(estimate) if as_json else _print_estimates([estimate])
    else:
        found = database().frequencies(population, locus, **options)
        print_json(found) if as_json else _print_estimates([*found.alleles, *filter(None, [found.other])])


def _print_estimates(estimates: list["Estimate"]) -> None:
    first = estimates[0]
    build = f" ({first.build})" if first.build else ""
    click.echo(f"{first.locus}{build} in {first.population}, {first.total:,} gene copies, revision {first.revision}")
    level = f"{100 * first.interval.level:g}%"
    columns: dict[str, list[object]] = {
        "Allele": [e.allele for e in estimates],
        "Status": [e.status for e in estimates],
        "Count": [e.count for e in estimates],
        "Probability": [e.probability for e in estimates],
        f"{level} from": [e.interval.lower for e in estimates],
        "to": [e.interval.upper for e in estimates],
        "Frequency": [e.classical.frequency for e in estimates],
    }
    if first.classical.faf95 is not None:
        columns["faf95"] = [e.classical.faf95 for e in estimates]
    if first.exceedance:
        columns[f"P(> {first.exceedance.threshold:g})"] = [e.exceedance and e.exceedance.probability for e in estimates]
    print_table(list(columns), zip(*columns.values(), strict=True))
    lenders = ", ".join(f"{name} {share:.0%}" for name, share in list((first.prior.lenders or {}).items())[:3])
    click.echo(
        f"Prior: {first.prior.name}, worth {first.prior.strength:.4g} gene copies"
        + (lenders and f"; most from {lenders}")
    )
    if first.approximate:
        say("Some of this population's counts are approximate.")
    if first.warning:
        say(first.warning)


@click.command()
@click.argument("population")
@lenders_option
@revision_option
@json_option
@db_option
def prior(population: str, lenders: tuple[str, ...], revision: str | None, as_json: bool) -> None:
    """Who lends to a population's learned prior, and who may not.

    \b
    Example:
      allelebase prior "FBI Bahamian"
    """
    found = database().prior(population, revision, list(lenders) or None)
    if as_json:
        print_json(found)
        return
    for fit in found.fits:
        click.echo(
            f"{found.population}, revision {found.revision}: {fit.loci:,} {fit.kind} loci, strength {fit.strength:.4g}"
        )
        print_table(["Lender", "Share"], [(lender.population, round(lender.share, 4)) for lender in fit.lenders])
        for name, reason in fit.excluded.items():
            click.echo(f"{name} does not lend: {reason}.")


@click.command()
@click.option("--copies", default=100, show_default=True, help="Gene copies to keep at each locus.")
@click.option("--repeats", default=5, show_default=True, help="Random cuts of each population.")
@click.option("--population", "populations", multiple=True, help="Test only this population. Repeatable.")
@level_option
@revision_option
@json_option
@db_option
def evaluate(populations: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Cross-validate every prior on this database.

    \b
    Example:
      allelebase evaluate --copies 200 > validation.txt
    """
    found = database().evaluate(populations=list(populations) or None, **options)
    if as_json:
        print_json(found)
        return
    click.echo(f"Cross-validation by {found.software}, {found.time}, revision {found.revision}")
    click.echo(
        f"{len(found.populations)} populations, each cut {found.repeats} times to {found.copies} gene copies; "
        f"{found.loci_predicted:,} loci predicted\n"
    )
    print_table(
        ["Prior", "Error", "Unseen, predicted", "Unseen, real", f"{100 * found.level:g}% intervals cover"],
        [
            (s.prior, round(s.error, 5), round(s.unseen_predicted, 5), round(s.unseen_real, 5), round(s.coverage, 4))
            for s in found.scores
        ],
    )
    click.echo("\nError is log loss above the population's own entropy, in nats a locus. Lower is better.")
    click.echo(f"Populations: {'; '.join(found.populations)}")
    for name, digest in found.datasets.items():
        click.echo(f"Dataset {name}: {digest}")


@click.command()
@click.option("--search", help="Part of a name.")
@revision_option
@json_option
@db_option
def populations(as_json: bool, **options: Any) -> None:
    """List the populations.

    \b
    Example:
      allelebase populations --search hispanic
    """
    items = list(every_item(database().populations, **options))
    if as_json:
        print_json(items)
    else:
        rows = ((item.name, s.dataset, s.loci, s.largest_total) for item in items for s in item.sources)
        print_table(["Population", "Dataset", "Loci", "Gene copies"], rows)


@click.command()
@click.option("--population", help="Only loci typed in this population.")
@click.option("--search", help="Part of a name, or an rs number.")
@click.option("--region", help="Variants in a region, such as chr1:55039000-55040000.")
@click.option("--limit", default=100, show_default=True, help="How many to show.")
@click.option("--after", default="", help="Start after this locus.")
@revision_option
@json_option
@db_option
def loci(as_json: bool, **options: Any) -> None:
    """List the loci.

    \b
    Example:
      allelebase loci --region chr1:55039000-55040000
    """
    page = database().loci(**options)
    if as_json:
        print_json(page)
        return
    rows = ((item.name, item.kind, len(item.alleles), item.populations, item.total) for item in page.items)
    print_table(["Locus", "Kind", "Alleles", "Populations", "Gene copies"], rows)
    if page.next:
        say(f"There are more: add --after {page.next!r}")


@click.command()
@click.argument("population")
@click.option("--permutations", default=10_000, show_default=True, help="For the Hardy-Weinberg test; 0 skips it.")
@click.option("--limit", default=1000, show_default=True, help="How many loci to show.")
@click.option("--after", default="", help="Start after this locus.")
@revision_option
@json_option
@db_option
def statistics(as_json: bool, **options: Any) -> None:
    """Diversity, forensic parameters and the Hardy-Weinberg test at each locus.

    \b
    Example:
      allelebase statistics "NIST Asian"
    """
    found = database().statistics(**options)
    if as_json:
        print_json(found)
        return
    rows = []
    for s in found.loci:
        test = s.hardy_weinberg
        values = [s.gene_diversity, s.pic, s.observed_heterozygosity, s.match_probability, s.power_of_discrimination]
        values += [s.power_of_exclusion, s.typical_paternity_index]
        tested = [test.p_value, test.standard_error, test.corrected_p_value] if test else [None] * 3
        rows.append([s.locus, s.total, s.alleles, *(v and float(f"{v:.4g}") for v in values + tested)])
    click.echo(f"{found.population}, revision {found.revision}")
    print_table(
        ["Locus", "Total", "Alleles", "Diversity", "PIC", "Hobs", "PM", "PD", "PE", "TPI", "HWE p", "SE", "Holm p"],
        rows,
    )
    for reason in dict.fromkeys(reason for s in found.loci for reason in s.reasons.values()):
        click.echo(f"- means that {reason}.")
    if found.next:
        say(f"There are more: add --after {found.next!r}")


@click.command()
@click.argument("population", required=False)
@revision_option
@json_option
@db_option
def fst(as_json: bool, **options: Any) -> None:
    """Pairwise Fst between all populations, or between one and the rest.

    \b
    Example:
      allelebase fst "UK Indian"
    """
    found = database().fst(**options)
    if as_json:
        print_json(found)
        return
    click.echo(f"Fst ({found.estimator}), revision {found.revision}")
    print_table(
        ["Population", "Other", "Fst", "Loci"], ((*p.populations, p.reason or p.fst, p.loci) for p in found.pairs)
    )


COMMANDS = [query, prior, evaluate, populations, loci, statistics, fst]
