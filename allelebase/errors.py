"""The errors that allelebase raises on purpose. Each says what, where and what to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One fault in a request or a file, and where it is."""

    message: str
    field: str | None = None
    file: str | None = None
    sheet: str | None = None
    row: int | None = None
    column: str | None = None
    value: str | None = None

    def __str__(self) -> str:
        place = (
            self.field,
            self.file,
            self.sheet and f'sheet "{self.sheet}"',
            self.row and f"row {self.row}",
            self.column and f'column "{shortened(self.column)}"',
        )
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.message}" if where else self.message


class AllelebaseError(Exception):
    status = 500

    def __init__(self, message: str, problems: Sequence[Problem] = (), *, field: str | None = None) -> None:
        super().__init__("\n".join([message, *(f"  {problem}" for problem in problems)]))
        self.message = message
        self.problems = list(problems)
        self.field = field


class InvalidInput(AllelebaseError):
    status = 422


class Unauthorized(AllelebaseError):
    status = 401


class Forbidden(AllelebaseError):
    status = 403


class NotFound(AllelebaseError):
    status = 404


class Conflict(AllelebaseError):
    status = 409


class TooLarge(AllelebaseError):
    status = 413


class Unavailable(AllelebaseError):
    """The database cannot be used just now: missing, unreachable, full, or of another version."""

    status = 503


def invalid(field: str, message: str) -> InvalidInput:
    return InvalidInput(f"{field}: {message}", field=field)


def shortened(text: str, length: int = 60) -> str:
    """Users' text made fit to quote in a message."""
    text = "".join(char if char.isprintable() else "?" for char in text[: length + 1])
    return text if len(text) <= length else text[:length] + "…"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Such as "a, b, c and 4 more"."""
    texts = [str(name) for name in names]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
