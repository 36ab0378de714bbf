"""JSON as requests and receipts must be: no NaN, no repeated key, and nothing that text cannot hold."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge, invalid, shortened


def parse_json(data: bytes | str) -> Any:
    data = data.encode(errors="replace") if isinstance(data, str) else data
    if len(data) > limits.JSON_BYTES or data.count(b"[") + data.count(b"{") > limits.JSON_CONTAINERS:
        raise TooLarge(
            f"JSON may be up to {limits.JSON_BYTES >> 20} MB, with up to {limits.JSON_CONTAINERS:,} lists and "
            "objects. Send it in parts."
        )
    try:
        # The quick parser keeps the last of two equal keys, which shows as a colon that does not come back.
        with suppress(ValueError, msgspec.MsgspecError):
            value = msgspec.json.decode(data)
            if b"\\u003" not in data and msgspec.json.encode(value).count(b":") == data.count(b":"):
                return value
        value = json.loads(data, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
        msgspec.json.encode(value)  # refuses half of a surrogate pair
    except RecursionError:
        raise InvalidInput("The JSON is nested far more deeply than any request.") from None
    except ValueError as error:
        raise InvalidInput(f"This is not valid JSON: {shortened(str(error), 120)}.") from None
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise invalid(shortened(Counter(key for key, _ in pairs).most_common(1)[0][0]), "this is given twice.")
    return value


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
