"""The panel: which population each of a VCF's samples belongs to."""

from collections import Counter

import numpy as np

from allelebase.arrays import Ints
from allelebase.errors import InvalidInput, counted, invalid, listed, shortened
from allelebase.formats.containers import grids
from allelebase.formats.intake import Intake
from allelebase.formats.sheets import Row, cell
from allelebase.formats.words import bare, role
from allelebase.genetics.labels import name_key


def assign(samples: list[str], intake: Intake) -> tuple[list[str], Ints]:
    """The populations, and each sample's among them, or -1 for a sample that the panel lacks."""
    if repeated := [shortened(sample) for sample, times in Counter(samples).items() if times > 1]:
        raise InvalidInput(f"{intake.source.name} repeats the sample {listed(repeated)}. Keep one column of each.")
    if intake.panel is None:
        return [intake.unnamed_population()], np.zeros(len(samples), np.int64)
    known = set(samples)
    sheets = [sheet for reading in grids(intake.panel) for sheet in reading]
    tables = ([row for _, row in sheet.rows()] for sheet in sheets if any(len(row) > 1 for row in sheet.head))
    rows = next((rows for rows in tables if any(known.intersection(row) for row in rows)), None)
    if rows is None:
        raise invalid("panel", f"{intake.panel.name} gives a population to none of the VCF's samples.")
    sample_column = Counter(at for row in rows for at, text in enumerate(row) if text in known).most_common(1)[0][0]
    first = next(at for at, row in enumerate(rows) if cell(row, sample_column) in known)
    column = _population_column(rows[:first], rows[first], sample_column, intake)

    populations: dict[str, str] = {}
    assigned: dict[str, str] = {}
    for row in rows[first:]:
        sample, name = cell(row, sample_column), cell(row, column)
        if sample in known and name not in ("", ".") and intake.wants_population(name):
            populations.setdefault(name_key(name), name)
            if assigned.setdefault(sample, name_key(name)) != name_key(name):
                raise invalid("panel", f'sample "{shortened(sample)}" is in two populations. Keep one row.')
    if not assigned:
        raise invalid("panel", "that column gives a population to none of the VCF's samples.")
    if absent := len(samples) - len(assigned):
        intake.findings.note(f"{counted(absent, 'sample')} of the VCF left out, with no population in the panel.")
    numbers = {key: at for at, key in enumerate(populations)}
    return list(populations.values()), np.array([numbers.get(assigned.get(sample, ""), -1) for sample in samples])


def _population_column(above: list[Row], first: Row, sample_column: int, intake: Intake) -> int:
    wanted = intake.options.panel_column
    header = next((row for row in above if len(row) > 1 and (any(map(role, row)) or wanted in row)), [])
    titles = list(map(bare, header))
    if wanted:
        if bare(wanted) not in titles:
            raise invalid(
                "panel_column", f'the panel has no column "{wanted}". It has: {listed(header) or "no header"}.'
            )
        return titles.index(bare(wanted))
    others = [at for at in range(len(header or first)) if at != sample_column and role(cell(header, at)) != "sex"]
    named = [at for at in others if role(cell(header, at)) == "population"]
    if len(named or others) != 1:
        raise invalid("panel_column", f"say which column names the populations: {listed(header) or 'add a header'}.")
    if len(others) > 1:
        intake.findings.note(
            f'Populations come from the panel\'s column "{header[named[0]]}"; --panel-column picks another.'
        )
    return (named or others)[0]
