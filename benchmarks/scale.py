"""Millions of loci."""

import json
import subprocess
import sys
from urllib.parse import urlencode

import numpy as np

from benchmarks import simulating
from benchmarks.measuring import allelebase, empty_database, once, program, remove, requests_a_second, row, run, seconds
from benchmarks.simulating import POPULATIONS, variant_name
from tests.processes import Postgres, postgres_programs, running, serving

LOCI = 1_000_000
_TABLE = "CREATE TABLE counts (population text, locus text, allele text, count integer)"
_INDEX = "CREATE INDEX lookup ON counts (locus, population, allele)"


def sqlite_import(csv, database, **settings):
    script = (_TABLE, f".import --csv --skip 1 {csv} counts", _INDEX)
    return run("sqlite3", database, *script, before=lambda: remove(database), **settings)


def our_import(csv, database, *options, **settings):
    return allelebase("import", csv, *options, "--db", database, before=lambda: empty_database(database), **settings)


def loaded(folder):
    """The ten million counts, in allelebase and in a plain indexed table."""
    csv, ours, theirs = simulating.counts_csv(folder / "counts.csv", LOCI), folder / "big.db", folder / "plain.db"
    if not ours.exists():
        our_import(csv, ours, repeats=1)
    if not theirs.exists():
        sqlite_import(csv, theirs, repeats=1)
    return ours, theirs


def random_queries(number, loci=LOCI):
    random = np.random.default_rng(5)
    names = variant_name(random.integers(loci, size=number)).to_pylist()
    return [{"population": POPULATIONS[random.integers(5)], "locus": n, "allele": n.split("-")[3]} for n in names]


def our_paths(queries, **more):
    return [f"/api/v1/probability?{urlencode(query | more)}" for query in queries]


def datasette_rate(table, queries, folder):
    paths = [
        f"/{table.stem}/counts.json?{urlencode(q | {'_shape': 'array', '_nocount': 1, '_nofacet': 1})}" for q in queries
    ]
    with running([program("datasette"), "serve", table], "/-/versions.json") as server:
        assert server.request(paths[0])[1]
        return requests_a_second(server, paths, folder)


def imports(folder):
    if not program("sqlite3"):
        return
    for name, shuffled in (("shuffled.csv", True), ("counts.csv", False)):
        csv, ours, theirs = simulating.counts_csv(folder / name, LOCI, shuffled), folder / "big.db", folder / "plain.db"
        found = our_import(csv, ours)
        work = "Import 10 million counts" + ", shuffled" * shuffled
        row(work, found.seconds, "sqlite3", sqlite_import(csv, theirs).seconds, note=f", {found.megabytes:.0f} MB")
    row("  on disk", ours.stat().st_size / 1e6, "sqlite3", theirs.stat().st_size / 1e6, "MB")
    duck = folder / "duck.db"
    script = f"import duckdb; duckdb.connect('{duck}').execute(\"CREATE TABLE counts AS FROM '{csv}'; {_INDEX}\")"
    row(
        "  against the aim",
        found.seconds,
        "DuckDB",
        run(sys.executable, "-c", script, before=lambda: remove(duck)).seconds,
    )


def export(folder):
    if program("sqlite3"):
        ours, theirs = loaded(folder)
        found = allelebase("export", "--db", ours, output=folder / "out.csv")
        peer = run("sqlite3", "-csv", "-header", theirs, "SELECT * FROM counts", output=folder / "out.csv")
        row("Export 10 million counts", found.seconds, "sqlite3", peer.seconds, note=f", {found.megabytes:.0f} MB")


def lookups(folder):
    if program("wrk") and program("datasette") and program("sqlite3"):
        (ours, theirs), queries = loaded(folder), random_queries(100_000)
        with serving(ours) as server:
            row("First answer, a million loci", once(lambda: server.fetch(our_paths(queries[:1])[0])))
            learned = requests_a_second(server, our_paths(queries), folder)
            fixed = requests_a_second(server, our_paths(queries, prior="perks"), folder)
        row(
            "One lookup over HTTP, a million loci",
            learned,
            "Datasette",
            datasette_rate(theirs, queries, folder),
            "a second",
        )
        row("  under the learned prior", learned, "perks", fixed, "a second")


def batch(folder):
    if not program("afquery"):
        return
    from afquery import Database
    from afquery.preprocess import run_preprocess
    from afquery.preprocess.synth import generate_synthetic_manifest

    if not (theirs := folder / "afquery").exists():
        manifest = generate_synthetic_manifest(
            folder / "people", n_samples=1000, n_variants_per_chrom=10_000, chroms=("chr1",)
        )
        run_preprocess(manifest_path=str(manifest), output_dir=str(theirs), genome_build="GRCh37")
    peer = Database(str(theirs))
    wanted = [(r.variant.pos, r.variant.ref, r.variant.alt) for r in peer.query_region("chr1", 1, 250_000_000)][:10_000]
    assert len(wanted) > 9_000
    queries = random_queries(60_000)
    bodies = [json.dumps({"queries": queries[n::6]}).encode() for n in range(6)]
    with serving(loaded(folder)[0]) as server:
        ours = seconds(lambda: server.fetch("/api/v1/probabilities", bodies.pop()))
    row("10,000 lookups in one request", ours, "afquery", seconds(lambda: peer.query_batch("chr1", wanted), 3))


def vcf(folder):
    if not (program("bcftools") and program("bgzip") and program("plink2")):
        return
    plain = simulating.genotype_vcf(folder / "cohort.gz", 1000, 200_000)
    file, panel = folder / "cohort.vcf.gz", plain.with_suffix(".panel")
    if not file.exists():
        subprocess.run(f"gzip -dc '{plain}' | bgzip > '{file}'", shell=True, check=True)
    found = our_import(file, folder / "cohort.db", "--panel", panel)
    peer = run("bcftools", "+fill-tags", file, "-Ou", "--", "-S", panel, "-t", "AC,AN", repeats=1)
    row(
        "VCF, 1,000 people by 200,000 variants",
        found.seconds,
        "bcftools",
        peer.seconds,
        note=f", {found.megabytes:.0f} MB",
    )
    (groups := folder / "groups").write_text("#IID\tgroup\n" + panel.read_text())
    options = ("--pheno", groups, "--loop-cats", "group", "--freq", "counts", "--threads", 2, "--out", folder / "plink")
    row("  against the aim", found.seconds, "plink2", run("plink2", "--vcf", file, *options).seconds)


def postgresql(folder):
    if not (program("psql") and postgres_programs()):
        return
    csv = simulating.counts_csv(folder / "counts.csv", LOCI)
    with Postgres() as cluster:
        cluster.execute("CREATE DATABASE ours")
        allelebase("init", "--empty", "--db", cluster.url("ours"), repeats=1)
        found = allelebase("import", csv, "--db", cluster.url("ours"), repeats=1)
        steps = (_TABLE, f"\\copy counts FROM '{csv}' CSV HEADER", _INDEX)
        peer = run("psql", cluster.url("postgres"), *(word for step in steps for word in ("-c", step)), repeats=1)
        row("Import 10 million counts, PostgreSQL", found.seconds, "\\copy and an index", peer.seconds)
        if program("wrk"):
            with serving(cluster.url("ours")) as server:
                row(
                    "  one lookup over HTTP",
                    requests_a_second(server, our_paths(random_queries(100_000)), folder),
                    unit="a second",
                )


def hundred_million(folder):
    results = []
    for name, loci in (("counts.csv", LOCI), ("hundred.csv", 10 * LOCI)):
        found = our_import(simulating.counts_csv(folder / name, loci), database := folder / "growing.db", repeats=1)
        with serving(database) as server:
            results.append((found, requests_a_second(server, our_paths(random_queries(100_000, loci)), folder)))
    (small, quick), (large, slow) = results
    row("Import 100 million counts", large.seconds, "10 million", small.seconds, note=f", {large.megabytes:.0f} MB")
    row("  one lookup over HTTP", slow, "10 million", quick, "a second")


GROUPS = {
    "import": imports,
    "export": export,
    "lookups": lookups,
    "batch": batch,
    "vcf": vcf,
    "postgresql": postgresql,
    "hundred-million": hundred_million,
}
