"""Made-up data with realistic shapes."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from isal import igzip

import allelebase

POPULATIONS = ["afr", "amr", "eas", "nfe", "sas"]


def kept(make):
    """Makes its file, the first argument, only if it is not there."""

    @functools.wraps(make)
    def call(path, *arguments, **options):
        if not path.exists():
            make(path, *arguments, **options)
        return path

    return call


def drifted(random, frequencies, fst):
    """Balding and Nichols's model, for a matrix of loci × alleles."""
    draws = random.gamma(frequencies * (1 - fst) / fst) + 1e-300
    return draws / draws.sum(axis=-1, keepdims=True)


def rare_spectrum(random, loci):
    """Frequencies with density 1/p from 1e-5 to 1/2: mostly rare, as in human cohorts."""
    return np.exp(random.uniform(np.log(1e-5), np.log(0.5), loci))


def variant_name(locus):
    """As one name or an array of them. Loci go through 22 chromosomes, 500,000 to each."""
    locus = np.atleast_1d(locus)
    bases = pa.array(["A-G", "C-T", "G-A", "T-C", "G-C", "CA-C", "T-TG"]).take(locus * 7919 % 7)
    texts = (pa.array(numbers).cast(pa.string()) for numbers in (locus // 500_000 + 1, locus % 500_000 * 311 + 10_007))
    return pc.binary_join_element_wise(*texts, bases, "-")


@kept
def counts_csv(path, loci, shuffled=False):
    """Five populations and two alleles: ten counts a locus."""
    random, tables = np.random.default_rng(1), []
    with path.open("wb") as file:
        file.write(b"population,locus,allele,count\n")

        def write(table):
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))

        for start in range(0, loci, 100_000):
            names = variant_name(np.arange(start, min(start + 100_000, loci)))
            p = rare_spectrum(random, len(names))[:, None, None].repeat(5, axis=1)
            totals = np.array([8000, 3000, 2000, 30000, 2400]) - 2 * random.poisson(5, (len(names), 5))
            alt = random.binomial(totals, drifted(random, np.concatenate([1 - p, p], axis=2), 0.02)[..., 1])
            locus, cell = np.divmod(np.arange(10 * len(names)), 10)
            bases = pc.split_pattern(names, "-").flatten().take(4 * locus + 2 + cell % 2)
            counts = np.stack([totals - alt, alt], axis=2).ravel()
            table = pa.table([pa.array(POPULATIONS).take(cell // 2), names.take(locus), bases, counts], list("plac"))
            tables.append(table) if shuffled else write(table)
        if shuffled:
            write(pa.concat_tables(tables).take(random.permutation(10 * loci)))


@kept
def genotype_vcf(path, people, variants):
    """With its panel beside it."""
    random = np.random.default_rng(2)
    samples = [f"S{n:05}" for n in range(people)]
    path.with_suffix(".panel").write_text("".join(f"{s}\t{POPULATIONS[n % 5]}\n" for n, s in enumerate(samples)))
    with igzip.open(path, "wb") as file:
        header = "##fileformat=VCFv4.2\n##contig=<ID=1,length=248956422>\n"
        header += '##FORMAT=<ID=GT,Number=1,Type=String,Description="">'
        file.write(f"{header}\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t".encode())
        file.write(("\t".join(samples) + "\n").encode())
        for at, p in enumerate(np.exp(random.uniform(np.log(5e-4), np.log(0.5), variants))):
            calls = np.tile(np.frombuffer(b"0|0\t", np.uint8), people)
            calls[::2] += random.random(2 * people) < p
            calls[4 * random.integers(people) + np.array([0, 2])] = ord(".")
            file.write(
                f"1\t{1000 + 97 * at}\trs{at + 1}\tA\tG\t.\tPASS\t.\tGT\t".encode() + calls[:-1].tobytes() + b"\n"
            )


def reference_frequencies(database, loci):
    """NIST Caucasian's, as {locus: (alleles, frequencies)}."""
    found = [database.frequencies("NIST Caucasian", item.name, "uniform") for item in database.loci(limit=loci).items]
    return {
        f.locus: (np.array([e.allele for e in f.alleles]), [e.classical.frequency for e in f.alleles]) for f in found
    }


@kept
def reference_database(path):
    allelebase.init(path).close()


@kept
def genotypes_csv(path, reference, people, loci):
    random = np.random.default_rng(3)
    with allelebase.open(reference) as database:
        frequencies = reference_frequencies(database, loci)
    columns = [pa.array([f"S{n}" for n in range(people)]), pa.repeat("Town", people)]
    for alleles, p in frequencies.values():
        columns += [pa.array(alleles).take(random.choice(len(alleles), people, p=p)) for _ in range(2)]
    names = ["Sample", "Population", *(locus for locus in frequencies for _ in range(2))]
    pyarrow.csv.write_csv(pa.table(columns, names), path, pyarrow.csv.WriteOptions(quoting_style="none"))


@kept
def many_datasets(path, reference, populations):
    """A dataset for each population, at 24 STRs."""
    random = np.random.default_rng(4)
    with allelebase.open(reference) as database:
        frequencies = reference_frequencies(database, 24)
    with allelebase.init(path, empty=True) as database:
        for n in range(populations):
            lines = ["locus,allele,count"]
            for locus, (alleles, p) in frequencies.items():
                counts = random.multinomial(400, drifted(random, np.array(p), 0.02))
                lines += [f"{locus},{allele},{count}" for allele, count in zip(alleles, counts, strict=True)]
            (file := path.with_suffix(".csv")).write_text("\n".join(lines))
            database.import_file(file, name=f"survey-{n}", population=f"Town {n}")
