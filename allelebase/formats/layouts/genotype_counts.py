"""Long form with a row for each genotype: population, locus, allele 1, allele 2, people."""

from collections import Counter

from allelebase.errors import shortened
from allelebase.formats.intake import Count, Intake, Place
from allelebase.formats.layouts.long_header import STRAY_CELLS, Header, find_header, sheet_population
from allelebase.formats.sheets import Sheet, cell
from allelebase.formats.words import bare, role, unguarded, whole_number
from allelebase.genetics.labels import locus_name, name_key, repeat_label


def recognise(sheet: Sheet) -> Header | None:
    header = find_header(sheet, ["locus"])
    if header and header.roles.keys() & {"count", "people"} and "sample" not in header.roles:
        return header if {"allele1", "allele2"} <= set(map(bare, header.cells)) else None
    return None


def read(sheets: list[tuple[Sheet, Header]], intake: Intake) -> None:
    for sheet, header in sheets:
        population, locus, people = (
            header.column("population"),
            header.column("locus"),
            header.column("people", "count"),
        )
        alleles = [list(map(bare, header.cells)).index(name) for name in ("allele1", "allele2")]
        unnamed = sheet_population(sheet, len(sheets) > 1, intake) if population is None else ""
        copies: Counter[tuple[str, str, str]] = Counter()
        first_rows: dict[tuple[str, ...], int] = {}
        for at, row in sheet.rows():
            group, name, text = (unnamed or unguarded(cell(row, population)), cell(row, locus), cell(row, people))
            if at <= header.row or role(name) == "size" or not intake.wants_locus(name):
                continue
            pair = [unguarded(cell(row, column)) for column in alleles]
            genotype = (name_key(group), locus_name(name).key, *sorted(repeat_label(a) or a for a in pair))
            if len(row) > len(header.cells):
                intake.findings.problem(STRAY_CELLS, sheet.name, at)
            elif (earlier := first_rows.setdefault(genotype, at)) != at:
                intake.findings.problem(f"row {earlier} already counts this genotype. Keep one.", sheet.name, at)
            try:
                number = whole_number(text)
            except ValueError as error:
                intake.findings.problem(f"count {shortened(text)} {error}.", sheet.name, at, header.title(people), text)
                continue
            intake.add_genotypes(unguarded(name), [(group, pair[0], pair[1], number)])
            for allele in pair:
                copies[group, name, allele] += number
                first_rows.setdefault((group, name, allele), at)
        intake.add_counts(Place(sheet.name), (Count(*key, n, first_rows[key]) for key, n in copies.items()))
