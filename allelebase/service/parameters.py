"""Parameters that several use cases share."""

from typing import Annotated, Literal

from msgspec import Meta

from allelebase import limits
from allelebase.signatures import Value

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
Population = Annotated[Name, Meta(examples=["NIST Caucasian"])]
Locus = Annotated[
    str, Meta(min_length=1, max_length=1_000_000, description="A name, a variant or an rs number.", examples=["TH01"])
]
Allele = Annotated[str, Meta(min_length=1, max_length=1_000_000, examples=["9.3"])]
Reason = Annotated[str, Meta(min_length=1, max_length=limits.TEXT_LENGTH)]
Revision = Annotated[Name | Annotated[int, Meta(ge=0)], Meta(description="A revision's number or a tag.")]
Lenders = Annotated[list[Name], Meta(max_length=limits.POPULATIONS, description="The only populations that may lend.")]
PageSize = Annotated[int, Meta(ge=1, le=limits.PAGE)]
Pseudocount = Annotated[float, Meta(ge=1e-6, le=1e9)]
PriorName = Literal["learned", "uniform", "jeffreys", "perks"]


class OwnPrior(Value, frozen=True):
    """Each allele seen gets `pseudocount`, and so does `other` unless given. `alleles` overrides, by locus."""

    pseudocount: Pseudocount = 1.0
    other: Pseudocount | None = None
    alleles: dict[Name, dict[Name, Pseudocount]] | None = None


Prior = PriorName | OwnPrior
