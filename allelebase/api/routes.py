"""Each route, and the use case whose signature is its specification."""

import gc
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

import msgspec
from flask import Response, request

from allelebase import __version__, bayes
from allelebase.api.access import State, state
from allelebase.api.requests import from_pairs, json_body, query_pairs, uploads
from allelebase.errors import invalid
from allelebase.formats.options import ImportOptions
from allelebase.service.changes import ImportReport, Retraction, Tag
from allelebase.service.database import Database
from allelebase.service.exporting import Export
from allelebase.service.listings import Page
from allelebase.service.parameters import Name, Reason
from allelebase.service.statistics import Statistics
from allelebase.signatures import Value, arguments_of, checked, converted

PREFIX = "/api/v1"


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "DELETE"]
    path: str
    function: Callable[..., Any]
    writes: bool = False

    @property
    def takes_upload(self) -> bool:
        return self.function is import_dataset

    @property
    def arguments(self) -> type[msgspec.Struct]:
        return ImportOptions if self.takes_upload else arguments_of(inspect.unwrap(self.function))

    def view(self) -> Callable[..., Response]:
        arguments, has_body = self.arguments, self.method == "POST" and not self.takes_upload
        needs_database = "self" in inspect.signature(self.function).parameters
        guard = State.require_write if self.writes else State.require_read

        def answer(**from_path: str) -> Response:
            guard(state(), request.environ)
            values = from_pairs([*query_pairs(), *from_path.items()], arguments)
            if has_body:
                body = json_body()
                if twice := values.keys() & body.keys():
                    raise invalid(twice.pop(), "this is given twice, in the query and in the body.")
                values |= body
            if "self" in values:
                raise invalid("self", "there is no such parameter.")
            return _response(self.function(state().database, **values) if needs_database else self.function(**values))

        return _without_collecting(answer) if has_body else answer


def _without_collecting(view: Callable[..., Response]) -> Callable[..., Response]:
    """A large body is millions of lists, which the garbage collector would walk again and again for nothing."""

    def paused() -> Response:
        if (request.content_length or 0) < 2**19:
            return view()
        gc.disable()
        try:
            return view()
        finally:
            gc.enable()

    return paused


def _response(result: Any) -> Response:
    if isinstance(result, Export):
        disposition = f'attachment; filename="{result.file_name}"'
        headers = {"Content-Disposition": disposition, "Allelebase-Revision": str(result.revision)}
        return Response(result.chunks, content_type=result.media_type, headers=headers)
    if isinstance(result, Page | Statistics) and result.next is not None:
        kept = [pair for pair in query_pairs() if pair[0] not in ("after", "revision")]
        query = urlencode([*kept, ("revision", result.revision), ("after", result.next)])
        result = msgspec.structs.replace(result, next=f"{request.script_root}{request.path}?{query}")
    created = isinstance(result, ImportReport | Tag) and result.revision is not None
    return Response(msgspec.json.encode(result), 201 if created else 200, content_type="application/json")


def import_dataset(**options: Any) -> ImportReport:
    """Import a file, whole or not at all. It is the body, or the multipart field "file"."""
    with uploads(options.get("name", "upload")) as files:
        if request.mimetype == "multipart/form-data":
            options = from_pairs([*query_pairs(), *request.form.items(multi=True)], ImportOptions)
        settings = converted(options, ImportOptions)
        return state().database.import_source(
            files["file"], settings, files.get("panel"), state().require_write(request.environ).name
        )


@checked
def retract_dataset(name: Name, reason: Reason) -> Retraction:
    """Take a dataset out of later answers. Earlier revisions keep it."""
    return state().database.retract(name, reason, state().require_write(request.environ).name)


class Health(Value, frozen=True):
    status: Literal["ok"]
    version: str
    revision: int


def health() -> Response:
    """Ready when the database answers and has this release's schema; otherwise 503."""
    state().is_local(request.environ)
    return _response(Health("ok", __version__, state().database.ready()))


ROUTES = [
    Route("GET", "/probability", Database.probability),
    Route("POST", "/probability", Database.probability),
    Route("GET", "/frequencies", Database.frequencies),
    Route("POST", "/frequencies", Database.frequencies),
    Route("POST", "/probabilities", Database.probabilities),
    Route("GET", "/prior", Database.prior),
    Route("POST", "/match", Database.match),
    Route("POST", "/replay", Database.replay),
    Route("GET", "/statistics", Database.statistics),
    Route("GET", "/fst", Database.fst),
    Route("GET", "/populations", Database.populations),
    Route("GET", "/loci", Database.loci),
    Route("GET", "/datasets", Database.datasets),
    Route("GET", "/revisions", Database.revisions),
    Route("GET", "/diff", Database.diff),
    Route("GET", "/export", Database.export),
    Route("POST", "/datasets", import_dataset, writes=True),
    Route("DELETE", "/datasets/<path:name>", retract_dataset, writes=True),
    Route("POST", "/tags", Database.tag, writes=True),
    *(Route("POST", f"/bayes/{name.replace('_', '-')}", getattr(bayes, name)) for name in bayes.__all__),
]
