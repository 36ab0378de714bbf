"""How people spell headers and numbers."""

import re
from collections.abc import Sequence

from allelebase import limits

_SPELLINGS = {
    "population": "population populations pop popname populationname popid populationid group ethnicity "
    "ethnicgroup cohort ancestry",
    "locus": "locus loci marker markers locusname markername system variant variantid str snp gene",
    "allele": "allele alleles allelename allelelabel allelelocus allelesloci allelemarker haplotype",
    "count": "count counts allelecount allelecounts ac observed observations occurrences copies obs number nobs",
    "frequency": "frequency frequencies freq allelefrequency allelefreq af maf proportion percent relativefrequency",
    "size": "n 2n total an samplesize size nalleles ntotal totalalleles allelenumber numberofalleles genecopies "
    "chromosomes nchrobs totalcount sum",
    "people": "people individuals nindividuals npeople persons samples nsamples numberofindividuals",
    "sample": "sample samplename sampleid ind individual individualid id name person subject specimen "
    "samplecode sampleno samplenr samplenumber indiv",
    "sex": "sex gender",
}
_ROLES = {word: role for role, words in _SPELLINGS.items() for word in words.split()}

_STATISTICS = re.compile(
    r"u?h(o|e|obs|exp|et|om)|hwe\w*|p(i|d|e|m|pe|ic|val|value)|mp|tpi|gd|fis|fst|maf|min\w+|n[ae]|ar|"
    r"(obs|exp)\w*|heterozyg\w+|homozyg\w+|power\w+|match\w+|exact\w+"
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?", re.I | re.A)
_FORMULA_START = r"'*[=+\-@]."


def bare(header: str) -> str:
    """Letters and digits only, in lower case."""
    return re.sub(r"[\W_]", "", header.casefold())


def role(header: str) -> str | None:
    """What a column with this header holds. A unit in brackets is passed over."""
    return _ROLES.get(bare(header)) or _ROLES.get(bare(re.sub(r"[(\[].{0,40}", "", header[:100])))


def roles(header: Sequence[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for at, cell in enumerate(header):
        if cell and (name := role(cell)):
            found.setdefault(name, []).append(at)
    return found


def size_meaning(label: str) -> str | None:
    """ "people" or "alleles", if the words beside a sample size say which."""
    if role(label) == "people" or re.search("individ|people|persons|donors|subjects", label, re.I):
        return "people"
    return "alleles" if re.search(r"\b2 ?n\b|alleles|chromosomes|copies", label, re.I) else None


def is_statistic(label: str) -> bool:
    """Journals put rows such as Hobs and PIC under a locus's alleles."""
    return label.isascii() and bool(_STATISTICS.fullmatch(bare(label)))


def number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if len(text) < 64 and _NUMBER.fullmatch(text) else None


def whole_number(text: str) -> int:
    """A count. ValueError says what is wrong with one, in words that follow the value."""
    if re.fullmatch(r"\d{1,3}([\s']\d{3})+", text):
        text = re.sub(r"\D", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        raise ValueError("could hold a thousands separator or a decimal mark: write it with neither")
    value = float(text) if text.isascii() and text.isdigit() else number(text)
    if value is None:
        raise ValueError("is not a number" if text else "is empty")
    if value < 0:
        raise ValueError("is negative")
    if value > limits.COUNT:
        raise ValueError(f"is above the limit of {limits.COUNT:,}")
    if abs(value - round(value)) > 1e-9:
        raise ValueError("is not a whole number")
    return round(value)


def guarded(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name such as =A1 as a formula."""
    return f"'{text}" if re.match(_FORMULA_START, text) else text


def reversible(text: str) -> str:
    """For files with no formulas in them: only a name that already looks guarded needs another apostrophe."""
    return guarded(text) if text.startswith("'") else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and re.match(_FORMULA_START, text) else text
