"""Pages for looking: the front page, lists, a locus, an allele and a population."""

from typing import Any, get_args

from flask import Response, request

from allelebase.api.access import state
from allelebase.bayes.distributions import Beta
from allelebase.bayes.summaries import density_points
from allelebase.errors import invalid
from allelebase.genetics.labels import allele_order, name_key
from allelebase.service.exporting import ExportFormat
from allelebase.web import charts
from allelebase.web.pages import PRIORS, View, given, keeping_the_form, page

_PAGE = 50


def front() -> Response:
    database, at = state().database, given("revision")
    populations = database.populations(limit=_PAGE, **at)
    example = None
    if populations.items:
        names = [item.name for item in populations.items]
        name = "NIST Caucasian" if "NIST Caucasian" in names else names[0]
        loci = database.loci(name, search="TH01", limit=1, **at).items or database.loci(name, limit=1, **at).items
        example = {"population": name, "locus": loci[0].name}
    datasets = database.datasets(limit=10, **at)
    return page(
        "front.html", populations=populations, loci=database.loci(limit=_PAGE, **at), datasets=datasets, example=example
    )


def search() -> Response:
    database, populations, loci = state().database, None, None
    with keeping_the_form():
        populations = database.populations(limit=_PAGE, **given("search", "revision"))
        loci = database.loci(limit=_PAGE, **given("search", "revision"))
    return page("search.html", populations=populations, loci=loci)


def populations() -> Response:
    return page(
        "search.html", populations=state().database.populations(limit=_PAGE, **given("search", "revision", "after"))
    )


def loci() -> Response:
    return page("search.html", loci=state().database.loci(limit=_PAGE, **given("search", "revision", "after")))


def locus() -> Response:
    database, name = state().database, request.args.get("locus", "")
    chosen = list(dict.fromkeys(filter(None, request.args.getlist("population"))))
    values: dict[str, Any] = {"choices": chosen, "chosen": chosen}
    with keeping_the_form():
        typed = [item.name for item in database.populations(locus=name, limit=5_000, **given("revision")).items]
        values.update(choices=typed, chosen=(chosen := chosen or typed[:1]))
        if len(chosen) > len(charts.COLOURS):
            raise invalid("population", f"up to {len(charts.COLOURS)} fit side by side. Untick one.")
        sides = [database.frequencies(population, name, **given("prior", "revision")) for population in chosen]
        alleles = list(dict.fromkeys(estimate.allele for side in sides for estimate in side.alleles))
        if sides[0].kind != "variant":
            alleles.sort(key=allele_order)
        values.update(
            chosen=[side.population for side in sides],
            sides=sides,
            alleles=alleles,
            by_allele=[{estimate.allele: estimate for estimate in side.alleles} for side in sides],
            chart=charts.locus_chart(sides, alleles, log=request.args.get("scale") == "log"),
        )
    return page("locus.html", priors=PRIORS, **values)


def allele() -> Response:
    values = {}
    with keeping_the_form():
        found = state().database.probability(**given("population", "locus", "allele", "prior", "revision"))
        prior = Beta(found.prior.pseudocount, found.prior.strength - found.prior.pseudocount)
        likelihood = Beta(found.count + 1, found.total - found.count + 1)
        density = density_points(400, prior, Beta(found.posterior.alpha, found.posterior.beta), likelihood)
        values = {
            "estimate": found,
            "chart": density and charts.curves(density, "The allele's frequency in the population"),
        }
    return page("allele.html", priors=PRIORS, **values)


def population() -> Response:
    database, name, at = state().database, request.args.get("population", ""), given("revision")
    tested = "test" in request.args
    statistics = database.statistics(name, 10_000 if tested else 0, limit=_PAGE, **given("revision", "after"))
    name = statistics.population
    pairs = database.fst(name, sampled=True, **at).pairs
    distances = dict(
        sorted(((p.populations[1], p.fst) for p in pairs if p.fst is not None), key=lambda pair: pair[1])[:25]
    )
    datasets = database.datasets(limit=10_000, **at).items
    return page(
        "population.html",
        name=name,
        statistics=statistics,
        tested=tested,
        sources=[dataset for dataset in datasets if name_key(name) in map(name_key, dataset.populations)],
        fits=database.prior(name, **at).fits,
        distances=distances,
        chart=charts.ranked_bars(distances, "Fst"),
        formats=get_args(ExportFormat),
    )


VIEWS: list[View] = [
    ("/", front, ["GET"]),
    *((f"/{view.__name__}", view, ["GET"]) for view in (search, populations, loci, locus, allele, population)),
]
