"""What a user can say about an import. The CLI's options and the REST parameters are made from this."""

from typing import Annotated, Literal, get_args, get_origin

from msgspec import Meta

from allelebase import limits
from allelebase.signatures import Value

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
Text = Annotated[str, Meta(min_length=1, max_length=limits.TEXT_LENGTH)]
Size = Annotated[int, Meta(ge=1, le=limits.COUNT // 2)]

ImportFormat = Literal[
    "counts",
    "frequencies",
    "genotype-counts",
    "by-locus",
    "by-population",
    "strider",
    "strider-xml",
    "familias",
    "genotypes",
    "genemapper",
    "genepop",
    "vcf",
]


def _about(description: str) -> Meta:
    return Meta(description=description)


class ImportOptions(Value, frozen=True, kw_only=True):
    name: Annotated[Name | None, _about("The dataset's name; by default the file's.")] = None
    source: Annotated[Text | None, _about("Where the data come from, such as a citation.")] = None
    licence: Annotated[Text | None, _about("The terms on which the data may be used.")] = None
    population: Annotated[Name | None, _about("The one population that the whole file describes.")] = None
    people: Annotated[Size | None, _about("People typed, for frequencies without a sample size.")] = None
    alleles: Annotated[Size | None, _about("Gene copies typed, in place of people.")] = None
    approximate: Annotated[bool, _about("Take the nearest counts when exact ones cannot be recovered.")] = False
    add: Annotated[bool, _about("These are new people of a population that already has counts.")] = False
    replaces: Annotated[Name | None, _about("The dataset that this one corrects.")] = None
    reason: Annotated[Text | None, _about("Why, for the history.")] = None
    dry_run: Annotated[bool, _about("Read and check the file, but store nothing.")] = False
    format: Annotated[ImportFormat | None, _about("The layout; by default it is recognised.")] = None
    exclude_locus: Annotated[tuple[Name, ...], _about("A locus to leave out. Repeatable.")] = ()
    exclude_population: Annotated[tuple[Name, ...], _about("A population to leave out. Repeatable.")] = ()
    rename: Annotated[tuple[Text, ...], _about("OLD=NEW, to rename a population. Repeatable.")] = ()
    single_allele: Annotated[
        Literal["homozygote", "missing"] | None, _about("What one allele beside an empty cell means.")
    ] = None
    duplicates: Annotated[
        Literal["drop", "keep"] | None, _about("Count identical profiles once, or keep them all.")
    ] = None
    skip_triallelic: Annotated[bool, _about("Leave out genotypes that have too many alleles.")] = False
    panel_column: Annotated[Name | None, _about("The column of a VCF's panel that names populations.")] = None
    build: Annotated[Name | None, _about("The genome build of variants, such as GRCh38.")] = None


def choices_of(option: str) -> list[str]:
    """The values that an option may have, if they are few."""
    kind = get_args(ImportOptions.__annotations__[option])[0]
    return [choice for member in get_args(kind) if get_origin(member) is Literal for choice in get_args(member)]
