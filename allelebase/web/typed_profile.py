"""A profile as people type it: a line for each locus, with its alleles after it."""

import re

from allelebase.errors import invalid, shortened
from allelebase.genetics.markers import find_marker


def typed_profile(text: str) -> dict[str, list[str]]:
    profile: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line:
            continue
        words = re.split(r":?[\s;/]+|,\s+|(?<=[A-Za-z\d]):(?=[\d.]+[\s,;/])", line)
        if len(words) == 1:
            words = line.split(",", 1)
        # A marker's name may itself hold a space, as Penta D does.
        length = 2 if len(words) > 2 and find_marker("".join(words[:2])) else 1
        locus, alleles = " ".join(words[:length]), [word for word in words[length:] if word]
        if len(alleles) == 1 and "," in alleles[0]:
            if re.fullmatch(r"\d+,[1-4]", alleles[0]):
                raise invalid(
                    "profile", f'line {number}: "{alleles[0]}" may be one allele or two. Put a space between two.'
                )
            alleles = alleles[0].split(",")
        if locus in profile:
            raise invalid("profile", f"line {number}: {shortened(locus)} is given twice.")
        profile[locus] = alleles
    return profile
