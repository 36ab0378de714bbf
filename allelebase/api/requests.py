"""From a request to a use case's arguments."""

import functools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import msgspec
from flask import request
from msgspec import inspect

from allelebase import limits
from allelebase.errors import InvalidInput, TooLarge, Unavailable, invalid, shortened
from allelebase.signatures import converted
from allelebase.strict_json import parse_json

if TYPE_CHECKING:
    from allelebase.formats.source import Source


def query_pairs() -> list[tuple[str, str]]:
    return parsed_query(request.environ.get("QUERY_STRING", ""))


def parsed_query(query: str) -> list[tuple[str, str]]:
    try:
        return parse_qsl(query.encode("latin-1").decode(), keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise InvalidInput("The query is not in UTF-8.") from None


def from_pairs(pairs: Iterable[tuple[str, str]], arguments: type[msgspec.Struct]) -> dict[str, Any]:
    """Parameters that came as text. A list is given by repeating its name; anything else, once."""
    values: dict[str, Any] = {}
    lists, texts = _kinds_of_fields(arguments)
    for name, text in pairs:
        if name in lists:
            values.setdefault(name, []).extend([text] if text else [])
        elif name in values:
            raise invalid(shortened(name), "this is given twice.")
        else:
            values[name] = text if name in texts else _typed(text, name, arguments)
    return values


def _typed(text: str, name: str, arguments: type[msgspec.Struct]) -> Any:
    kinds = _annotations(arguments)
    if name not in kinds:
        raise invalid(shortened(name), "there is no such parameter.")
    try:
        value = converted(text, kinds[name], from_text=True)
    except InvalidInput as error:
        reason = error.message.removeprefix("request: ").replace(", got str", f', got "{shortened(text)}"')
        raise invalid(name, reason) from None
    if value is None:
        raise invalid(name, "give a value, or leave it out.")
    return value


@functools.cache
def _annotations(arguments: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(arguments)}


@functools.cache
def _kinds_of_fields(arguments: type[msgspec.Struct]) -> tuple[set[str], set[str]]:
    """The fields that are lists, and those that are text."""
    described: Any = inspect.type_info(arguments)
    kinds = {field.name: set(map(type, alternatives(field.type))) for field in described.fields}
    texts = {name for name, found in kinds.items() if found & {inspect.StrType, inspect.LiteralType}}
    return {name for name, found in kinds.items() if found & {inspect.ListType, inspect.VarTupleType}} - texts, texts


def alternatives(kind: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(kind, inspect.Metadata):
        yield from alternatives(kind.type)
    elif isinstance(kind, inspect.UnionType):
        for member in kind.types:
            yield from alternatives(member)
    else:
        yield kind


def json_body() -> dict[str, Any]:
    if (request.content_length or 0) > limits.JSON_BYTES:
        raise TooLarge(f"A JSON body may be up to {limits.JSON_BYTES >> 20} MB. Send it in parts.")
    data = b""
    while len(data) <= limits.JSON_BYTES and (more := request.stream.read(request.content_length or 2**24)):
        data += more
    body = parse_json(data)
    if not isinstance(body, dict):
        raise InvalidInput("The body must be a JSON object.")
    return body


@contextmanager
def uploads(default_name: str) -> Iterator[dict[str, "Source"]]:
    """The body, or the parts named "file" and "panel", as files that are deleted afterwards."""
    from allelebase.formats.source import Source

    if (request.content_length or 0) > limits.UPLOAD_BYTES:
        raise TooLarge(f"An upload may be up to {limits.UPLOAD_BYTES >> 30} GB. Gzip it, or use `allelebase import`.")
    with tempfile.TemporaryDirectory() as folder:

        def saved(field: str, stream: IO[bytes], name: str) -> Source:
            try:
                with (path := Path(folder, field)).open("wb") as file:
                    shutil.copyfileobj(stream, file, 2**20)
            except OSError as error:
                raise Unavailable(f"Cannot keep an upload in the temporary folder: {error.strerror}.") from error
            return Source(path, shortened(name.replace("\\", "/").rpartition("/")[2], 150))

        if request.mimetype == "multipart/form-data":
            parts = [(field, part) for field, part in request.files.items(multi=True) if part.filename]
            if sorted(field for field, _ in parts) not in (["file"], ["file", "panel"]):
                raise invalid("file", 'send one whole file in a part named "file", and any panel in one named "panel".')
            yield {field: saved(field, part.stream, part.filename or default_name) for field, part in parts}
        else:
            # Without a length, a connection that broke off looks the same as the end of the file.
            if request.content_length is None:
                raise invalid("file", "send it with a Content-Length, or as multipart, so that a cut-off upload shows.")
            source = saved("file", request.stream, default_name)
            if source.path.stat().st_size != request.content_length:
                raise invalid("file", "the upload was cut short, and nothing was imported. Send it again.")
            yield {"file": source}
