"""A whole file to packed loci, checked and in order."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from allelebase.errors import invalid, listed
from allelebase.formats import tally
from allelebase.formats.blocks import Block, Round
from allelebase.formats.intake import Intake
from allelebase.formats.layouts import strider_xml
from allelebase.formats.options import ImportOptions
from allelebase.formats.parallel import map_ahead
from allelebase.formats.recognition import LAYOUTS, PROFILE_LAYOUTS, read_profiles, recognise
from allelebase.formats.source import Source
from allelebase.formats.spool import Piece
from allelebase.formats.vcf import reader as vcf
from allelebase.formats.words import bare
from allelebase.genetics.labels import name_key, name_objection, tidied
from allelebase.genetics.variants import build_name


class Reading:
    """A file that has been read through once. Its populations are in the order of their keys."""

    def __init__(self, intake: Intake, format: str) -> None:
        self.intake, self.format = intake, format
        numbers = sorted(intake.typed_populations, key=lambda number: name_key(intake.populations[number]))
        self.populations = [intake.populations[number] for number in numbers]
        self._columns = np.zeros(len(intake.populations), np.int64)
        self._columns[numbers] = np.arange(len(numbers))

    def blocks(self) -> Iterator[Block]:
        """Raises at the end, with all of the file's problems, if it has any."""
        labels = list(self.intake.alleles)

        def packed(item: tuple[list[Piece], float]) -> tuple[list[Block], float]:
            return list(Round(self.intake, item[0], self._columns, labels).blocks()), item[1]

        for blocks, done in map_ahead(packed, self.intake.spool.rounds(), threads=1):
            if self.intake.findings.full:
                break
            yield from blocks
            self.intake.source.progress("Storing", done)
        self.intake.findings.stop_if_any()

    def rs_numbers(self) -> Iterator[list[tuple[int, str]]]:
        return map(self.intake.spool.get, self.intake.rs_batches)


@contextmanager
def read_file(source: Source, options: ImportOptions, panel: Source | None = None) -> Iterator[Reading]:
    if options.people and options.alleles:
        raise invalid("people", "give the sample size as --people or as --alleles, not both.")
    for field in ("name", "population", "build"):
        if (text := getattr(options, field)) and (objection := name_objection(tidied(text))):
            raise invalid(field, f"it {objection}.")
    if options.name and {"", ".", ".."} & set(tidied(options.name).split("/")):
        raise invalid("name", "it could not stand in a URL. Begin and end each part of it with a letter or a digit.")
    intake = Intake(source, options, panel)
    with closing(intake.spool):
        reading = Reading(intake, _deliver(intake))
        _check_options(reading)
        if intake.findings.problems:
            for _ in reading.blocks():  # to list the problems that only show once the rows are sorted
                pass
        yield reading


def _deliver(intake: Intake) -> str:
    source, wanted = intake.source, intake.options.format
    if wanted == "vcf" or (not wanted and vcf.recognise(source)):
        vcf.read(intake)
        return "vcf"
    if intake.panel or intake.options.panel_column:
        raise invalid("panel", f"a panel is for a VCF, and {source.name} is not one.")
    intake.build = intake.options.build and build_name(tidied(intake.options.build))
    if wanted == "strider-xml" or (not wanted and strider_xml.recognise(source)):
        strider_xml.read(intake)
        return "strider-xml"
    found = recognise(source, [wanted] if wanted else list(LAYOUTS), intake.findings)
    if found.format in PROFILE_LAYOUTS:
        tally.deliver(read_profiles(found, intake.findings), intake)
    else:
        LAYOUTS[found.format].read(found.sheets, intake)
    return found.format


def _check_options(reading: Reading) -> None:
    findings, options = reading.intake.findings, reading.intake.options
    if not findings.full and (unused := reading.intake.unused_options()):
        findings.problem(f"the options name {listed(unused)}, which the file does not have. Check the spelling.")
    if not reading.populations and not findings.problems:
        findings.problem("there are no counts in it. " + " ".join(findings.notes))
    spellings = Counter(map(bare, reading.populations))
    if alike := [f'"{name}"' for name in reading.populations if spellings[bare(name)] > 1]:
        findings.note(
            f"These are taken as different populations, though they differ only in punctuation: {listed(alike)}."
        )
    if options.population and len(reading.populations) > 1:
        advice = "Leave --population out; --rename and --exclude-population choose among them."
        findings.problem(f"it has several populations: {listed(reading.populations)}. {advice}")
    elif options.population and reading.populations:
        reading.populations = [tidied(options.population)]
