"""Which layout a file has. A new layout is one module and one line here."""

from types import ModuleType
from typing import Any, NamedTuple

from allelebase.errors import InvalidInput, Problem, listed, shortened
from allelebase.formats.containers import grids
from allelebase.formats.findings import Findings
from allelebase.formats.layouts import (
    by_locus,
    by_population,
    counts,
    familias,
    frequencies,
    genemapper,
    genepop,
    genotype_counts,
    genotypes,
    strider,
)
from allelebase.formats.profiles import Profiles, Vocabulary, combined
from allelebase.formats.sheets import Sheet
from allelebase.formats.source import Source
from allelebase.formats.words import roles

# The more particular come first. Each has `recognise`, and either `read` or, for profiles, `read_page`.
LAYOUTS: dict[str, ModuleType] = {
    "counts": counts,
    "frequencies": frequencies,
    "genotype-counts": genotype_counts,
    "genemapper": genemapper,
    "genepop": genepop,
    "by-population": by_population,
    "strider": strider,
    "by-locus": by_locus,
    "genotypes": genotypes,
    "familias": familias,
}
PROFILE_LAYOUTS = [name for name, layout in LAYOUTS.items() if hasattr(layout, "read_page")]


class Recognised(NamedTuple):
    format: str
    sheets: list[tuple[Sheet, Any]]


def recognise(source: Source, formats: list[str], findings: Findings) -> Recognised:
    readings = grids(source)
    for sheets in readings:
        found = [(sheet, _layout_of(sheet, formats)) for sheet in sheets]
        names = list(dict.fromkeys(layout[0] for _, layout in found if layout))
        if len(names) > 1:
            raise InvalidInput(
                f"{source.name} has sheets of different layouts: {listed(names)}. Pick one with --format."
            )
        if names:
            if others := [f'"{sheet.name}"' for sheet, layout in found if not layout and sheet.top()]:
                findings.note(f"Sheets with no table of this layout are passed over: {listed(others)}.")
            return Recognised(names[0], [(sheet, layout[1]) for sheet, layout in found if layout])
    raise _unrecognised(source, [sheet for sheets in readings for sheet in sheets], formats)


def read_profiles(found: Recognised, findings: Findings) -> Profiles:
    vocabulary = Vocabulary()
    read_page = LAYOUTS[found.format].read_page
    profiles = combined([read_page(sheet, header, vocabulary, findings) for sheet, header in found.sheets], vocabulary)
    if not profiles.first.size:
        findings.problem("there are no genotypes under the header.")
        raise findings.refusal()
    return profiles


def _layout_of(sheet: Sheet, formats: list[str]) -> tuple[str, Any] | None:
    return next(((name, found) for name in formats if (found := LAYOUTS[name].recognise(sheet))), None)


def _unrecognised(source: Source, sheets: list[Sheet], formats: list[str]) -> InvalidInput:
    needed = ("population", "locus", "allele", "count")
    rows = [(sheet, at, row) for sheet in sheets for at, row in sheet.top()]
    if not rows:
        for sheet in sheets[:1]:
            sheet.rows()  # names the fault, if one kept the first row from being read
        return InvalidInput(f"{source.name} is empty.")
    sheet, at, row = max(rows, key=lambda entry: len(roles(entry[2][:100]).keys() & needed))
    missing = [name for name in needed[1:] if name not in roles(row)]
    if "counts" in formats and missing and len(roles(row).keys() & needed) >= 2:
        message = "the header has no such column. Counts need population, locus, allele and count."
        problems = [Problem(message, None, source.name, sheet.name, at, name) for name in missing]
        return InvalidInput(f"{source.name} lacks a column: {listed(missing)}.", problems)
    expected = "a layout that allelebase knows" if len(formats) == len(LAYOUTS) else f"laid out as {listed(formats)}"
    return InvalidInput(
        f'{source.name} is not {expected}. It begins "{shortened(" | ".join(rows[0][2]))}". '
        "Check its header against the examples in docs/formats.md."
    )
