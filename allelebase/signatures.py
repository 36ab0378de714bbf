"""A function's annotations are its one specification: Python, REST and the CLI all check against them."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeVar

import msgspec
from msgspec import Meta

from allelebase.errors import InvalidInput, invalid, shortened

P = ParamSpec("P")
T = TypeVar("T")

Level = Annotated[float, Meta(ge=0.001, le=0.999999999, description="The probability that an interval holds.")]
Probability = Annotated[float, Meta(ge=0, le=1)]


class Value(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """An immutable part of a request or an answer. A field left at its default is not written as JSON."""


@functools.cache
def arguments_of(function: Callable[..., Any]) -> type[msgspec.Struct]:
    """A structure with one field for each of the function's parameters."""
    fields = [
        (name, p.annotation) if p.default is p.empty else (name, p.annotation, p.default)
        for name, p in inspect.signature(function).parameters.items()
        if name != "self"
    ]
    title = function.__name__.title().replace("_", "") + "Request"
    return msgspec.defstruct(title, fields, kw_only=True, forbid_unknown_fields=True)


def converted(value: object, kind: type[T], *, from_text: bool = False) -> T:
    try:
        return msgspec.convert(value, kind, strict=not from_text)
    except msgspec.ValidationError as error:
        raise _naming_the_field(str(error)) from None


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Check each call against the annotations, turning plain dicts and lists into the annotated types."""
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> T:
        given = dict(zip(names, args, strict=False))
        if len(args) > len(names) or not given.keys().isdisjoint(kwargs):
            raise TypeError(f"{function.__name__}() takes each of {', '.join(names)} once")
        given.update(kwargs)
        owner = (given.pop("self"),) if names[0] == "self" else ()
        try:
            arguments = msgspec.convert(given, arguments_of(function))
        except msgspec.ValidationError:
            arguments = converted(msgspec.to_builtins(given, enc_hook=_from_numpy), arguments_of(function))
        unchecked: Callable[..., T] = function
        return unchecked(*owner, **msgspec.structs.asdict(arguments))

    return call


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InvalidInput(f"A {type(value).__name__} cannot be used here. Give numbers, text, lists or dicts.")
    return value.tolist()


def _naming_the_field(report: str) -> InvalidInput:
    message, _, path = report.rpartition(" - at ") if " - at " in report else (report, "", "")
    field = path.rpartition("$")[2].strip("`.")
    if named := re.fullmatch(r"Object (missing required|contains unknown) field `(.*)`", message, re.S):
        field = f"{field}.{shortened(named[2])}".lstrip(".")
        missing = named[1].startswith("missing")
        return invalid(field, "this is required." if missing else "there is no such parameter.")
    message = shortened(message.replace("`", ""), 200)
    return invalid(field or "request", f"{message[0].lower()}{message[1:]}.")
