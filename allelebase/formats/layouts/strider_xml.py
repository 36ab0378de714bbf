"""STRidER's XML: markers that hold origins, each with its people and its frequencies."""

import re
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge
from allelebase.formats import tables
from allelebase.formats.intake import Intake
from allelebase.formats.source import Source


def recognise(source: Source) -> bool:
    return bool(re.match(rb"\W{0,200}<(\?xml|!|frequencies)", source.start[:800].replace(b"\0", b"")))


def read(intake: Intake) -> None:
    name = intake.source.name
    with intake.source.opened() as stream:
        data = stream.read(limits.XML_BYTES + 1)
    if len(data) > limits.XML_BYTES:
        raise TooLarge(f"{name} is above the limit of {limits.XML_BYTES >> 20} MB for XML.")
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise InvalidInput(f"{name} declares XML entities, and none is allowed. Remove its DOCTYPE.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidInput(f"{name} is not well-formed XML: {error}.") from None
    columns = []
    for marker in root.findall("marker"):
        locus = (marker.findtext("name") or "").strip()
        for origin in marker.findall("origin"):
            entries = [
                tables.Entry(frequency.get("allele", ""), (frequency.text or "").strip(), 0)
                for frequency in origin.findall("frequency")
            ]
            population = origin.get("name", "")
            columns.append(
                tables.Column(population, locus, None, population, entries, origin.get("n", ""), "people", True)
            )
    tables.deliver(columns, intake)
