"""Work of the usual size, through each interface."""

import csv
import json
import shutil
import subprocess
from urllib.parse import urlencode

import numpy as np
import xlsxwriter

import allelebase as library
from allelebase import bayes, limits
from benchmarks import scale, simulating
from benchmarks.measuring import allelebase, once, program, requests_a_second, row, seconds
from tests.processes import serving

PEAS = [(315, [0.75, -0.5, 0.25]), (108, [0, 0.5, -0.25]), (101, [0, 0.5, -0.25]), (32, [0.25, -0.5, 0.25])]


def reference(folder):
    return simulating.reference_database(folder / "reference.db")


def small_databases(folder):
    many = simulating.many_datasets(folder / "many.db", reference(folder), 500)
    return {"reference data": (reference(folder), "NIST Caucasian"), "500 datasets": (many, "Town 7")}


def small(folder):
    row("`allelebase --help`", allelebase("--help").seconds)
    for name, (path, population) in small_databases(folder).items():
        row(f"`allelebase query`, {name}", allelebase("query", population, "FGA", "22", "--db", path).seconds)
        row("  export", allelebase("export", "--db", path, output=(counts := folder / "small.csv")).seconds)
        row("  import of that export", scale.our_import(counts, folder / "again.db").seconds)
        with counts.open() as file:
            rows = [{key: r[key] for key in ("population", "locus", "allele")} for r in csv.DictReader(file)]
        # A lab asks about a few populations, and each one's prior is fitted once.
        some = set(list(dict.fromkeys(r["population"] for r in rows))[:22])
        rows = [r for r in rows if r["population"] in some]
        queries = [rows[at] for at in np.random.default_rng(0).integers(len(rows), size=10_000)]
        with serving(path) as server:
            first = scale.our_paths(queries)[0]
            row("  first answer for a population", once(lambda: server.fetch(first)))  # noqa: B023
            body = json.dumps({"queries": queries}).encode()
            row("  10,000 lookups in one request", seconds(lambda: server.fetch("/api/v1/probabilities", body)))  # noqa: B023
            if not (program("wrk") and program("datasette") and program("sqlite3")):
                continue
            learned = requests_a_second(server, scale.our_paths(queries), folder)
            fixed = requests_a_second(server, scale.our_paths(queries, prior="perks"), folder)
        scale.sqlite_import(counts, table := folder / "small_plain.db", repeats=1)
        row("  one lookup over HTTP", learned, "Datasette", scale.datasette_rate(table, queries, folder), "a second")
        row("  under the learned prior", learned, "perks", fixed, "a second")


def general(folder):
    from conjugate.distributions import Beta
    from conjugate.models import binomial_beta, binomial_beta_predictive

    def peer():
        posterior = binomial_beta(n=41, x=37, prior=Beta(1, 1))
        beta, ahead = posterior.dist, binomial_beta_predictive(n=10, distribution=posterior).dist
        return beta.mean(), beta.var(), beta.median(), beta.interval(0.95), beta.sf(0.9), ahead.pmf(range(11))

    ours = seconds(lambda: bayes.beta_binomial(37, 41, threshold=0.9, future_trials=10), 200)
    row("Beta-Binomial summary, in process", ours, "conjugate-models", seconds(peer, 200))
    steps, most = limits.STEPS, limits.POINTS
    mixture = {"mixture": [{"weight": 1, "alpha": n + 1, "beta": 21 - n} for n in range(limits.COMPONENTS)]}
    share = {"count": 10**6, "probability": [1 / 500] + [0] * 19 + [1e-3]}
    requests = {
        "beta-binomial": (
            {"successes": 37, "trials": 41},
            {"successes": [1] * steps, "trials": [3] * steps, "prior": mixture, "future_trials": limits.FUTURE_TRIALS}
            | {"points": most, "sensitivity": [mixture] * limits.COMPONENTS},
        ),
        "discrete": (
            {"prior": {"a": 1, "b": 1}, "likelihoods": [{"a": 0.5, "b": 1}]},
            {
                "prior": (even := {f"h{n}": 0.5 for n in range(100)}),
                "likelihoods": [even] * (limits.LIKELIHOOD_CELLS // 100),
            },
        ),
        "grid": (
            {"support": [0, 0.5], "categories": [{"count": n, "probability": p} for n, p in PEAS]},
            {"support": [0, 1], "categories": [share, share | {"probability": [1 / 500] + [0] * 19 + [-1e-3]}] * 250},
        ),
        "dirichlet-multinomial": (
            {"counts": {"A": 12, "B": 5, "O": 30}},
            {"counts": [{f"c{n}": n for n in range(limits.CATEGORIES)}] * 1000, "points": 200},
        ),
        "gamma-poisson": ({"counts": [24, 25, 31]}, {"counts": [10**6] * steps, "points": most}),
        "gamma-exponential": ({"times": [1.2, 0.4]}, {"times": [1.5] * steps, "censored": [2] * steps, "points": most}),
        "normal": ({"observations": [9.8, 10.4], "sd": 0.5}, {"observations": [1.5] * steps, "sd": 1, "points": most}),
        "elicit": tuple(
            {"quantiles": [{"probability": 0.5, "value": 0.3}, {"probability": 0.9, "value": v}]}
            for v in (0.5, 0.300001)
        ),
    }
    with serving(reference(folder)) as server:
        for name, bodies in requests.items():
            usual, largest = (
                seconds(lambda: server.fetch(f"/api/v1/bayes/{name}", body), 5)  # noqa: B023
                for body in (json.dumps(body).encode() for body in bodies)
            )
            row(f"POST /bayes/{name}", usual, note=f"; {largest:.2f} s at its limits")


def genotypes(folder):
    with simulating.genotypes_csv(folder / "1036.csv", reference(folder), 1036, 29).open() as file:
        header, *people = csv.reader(file)
    with xlsxwriter.Workbook(workbook := folder / "1036.xlsx") as book:
        for some in (people, *(people[n::4] for n in range(4))):
            sheet = book.add_worksheet()
            for at, cells in enumerate([header, *([*p[:2], *map(float, p[2:])] for p in some)]):
                sheet.write_row(at, 0, cells)
    row("Import a workbook like NIST's, 1,036 people twice", scale.our_import(workbook, folder / "people.db").seconds)
    for number in (100_000, 1_000_000):
        file = simulating.genotypes_csv(folder / f"people{number}.csv", reference(folder), number, 24)
        found = scale.our_import(file, folder / "people.db", repeats=1)
        row(f"Import {number:,} people at 24 loci", found.seconds, note=f", {found.megabytes:.0f} MB")


def casework(folder):
    file = simulating.genotypes_csv(folder / "profiles.csv", reference(folder), 100_000, 23)
    with file.open() as text:
        header, *people = csv.reader(text)
    profiles = [{header[at]: p[at : at + 2] for at in range(2, len(header), 2)} for p in people]
    with serving(reference(folder)) as server:
        for work, given in (
            ("One 23-locus profile with its bound", {"profile": profiles[0]}),
            ("100,000 profiles", {"profiles": profiles}),
        ):
            body = json.dumps({"population": "NIST Caucasian"} | given).encode()
            row(f"{work}, over HTTP", seconds(lambda: server.fetch("/api/v1/match", body), 3))  # noqa: B023
    row(
        "  from a file, by the CLI",
        allelebase("match", file, "--population", "NIST Caucasian", "--db", reference(folder)).seconds,
    )

    with library.open(reference(folder)) as database:
        ours = seconds(lambda: database.statistics("NIST Caucasian", 10_000), 3)
        counts = folder / "genotype_counts.csv"
        counts.write_bytes(b"".join(database.export("genotype-counts", "NIST Caucasian").chunks))
    script = f"""suppressMessages(library(pegas))
    d <- read.csv("{counts}", colClasses = c(rep("character", 4), "integer"))
    d$g <- paste0(d$allele1, "/", d$allele2)
    x <- lapply(split(d, d$locus), function(l) as.loci(data.frame(g = factor(rep(l$g, l$people)))))
    cat(system.time(for (l in x) hw.test(l, B = 10000))[["elapsed"]])"""
    theirs = None
    if program("Rscript"):
        theirs = float(subprocess.run([shutil.which("Rscript"), "-e", script], check=True, capture_output=True).stdout)
    row("Hardy-Weinberg, 29 loci, 10,000 permutations", ours, "pegas", theirs)


def pages(folder):
    cases = {name: (*case, "FGA", "22") for name, case in small_databases(folder).items()}
    cases["a million loci"] = (scale.loaded(folder)[0], *scale.random_queries(1)[0].values())
    for name, (path, population, locus, allele) in cases.items():
        asked = urlencode({"population": population, "locus": locus, "allele": allele})
        paths = ["/", "/populations", "/loci", "/match", "/import", "/history", "/bayes", "/diff?before=0&after=1"]
        paths += [f"/search?search={locus[:3]}", *(f"/{view}?{asked}" for view in ("locus", "allele", "population"))]
        with serving(path) as server:
            times = {page.partition("?")[0]: seconds(lambda: server.fetch(page), 3) for page in paths}  # noqa: B023
        slowest = max(times, key=times.get)
        row(f"The slowest page, {name}", times[slowest], note=f" ({slowest})")


GROUPS = {"small": small, "bayes": general, "genotypes": genotypes, "casework": casework, "pages": pages}
