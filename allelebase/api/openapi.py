"""The OpenAPI 3.1 document, made from the routes' signatures, and its offline explorer."""

import functools
import inspect
import re
from typing import Any

import msgspec
from flask import Blueprint, Response, render_template, request

from allelebase import __version__
from allelebase.api.access import state
from allelebase.api.problems import MEDIA_TYPE, ProblemDetails
from allelebase.api.routes import PREFIX, ROUTES, Health, Route, health
from allelebase.service.estimates import Estimate
from allelebase.service.exporting import Export
from allelebase.service.lookups import NoData

explorer = Blueprint("explorer", __name__)

# A URL holds 64 KB. More goes in the body of a POST.
_MOST_IN_A_QUERY = {"maxLength": 4_000, "maxItems": 50}
_FILE = {"type": "string", "format": "binary"}


@explorer.get("/openapi.json")
def specification() -> Response:
    state().is_local(request.environ)
    return Response(_document(), content_type="application/json")


@explorer.get("/docs")
def docs() -> str:
    state().is_local(request.environ)
    return render_template("explorer.html")


@functools.cache
def _document() -> bytes:
    results = [inspect.signature(route.function).return_annotation for route in ROUTES]
    kinds = list(
        dict.fromkeys(
            [ProblemDetails, Health, NoData, *(r.arguments for r in ROUTES), *(k for r in results for k in _members(r))]
        )
    )
    references, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema = dict(zip(kinds, references, strict=True))
    components["Batch"]["properties"]["results"]["items"] = {"anyOf": [schema[Estimate], schema[NoData]]}
    problem = {"description": "What went wrong.", "content": {MEDIA_TYPE: {"schema": schema[ProblemDetails]}}}

    def answers(result: Any, *statuses: str) -> dict[str, Any]:
        members = [schema[kind] for kind in _members(result)]
        as_json = {"application/json": {"schema": members[0] if len(members) == 1 else {"anyOf": members}}}
        content = as_json if members else {"*/*": {"schema": _FILE}}
        return {status: {"description": "The answer.", "content": content} for status in statuses} | {
            "default": problem
        }

    paths: dict[str, dict[str, Any]] = {
        "/health": {"get": {"summary": health.__doc__, "responses": answers(Health, "200")}}
    }
    for route, result in zip(ROUTES, results, strict=True):
        reference = schema[route.arguments]
        paths.setdefault(PREFIX + re.sub(r"<path:(\w+)>", r"{\1}", route.path), {})[route.method.lower()] = {
            "operationId": route.method.lower() + re.sub(r"\W+", "_", route.path).rstrip("_"),
            "summary": inspect.getdoc(route.function),
            "tags": ["Write" if route.writes else "Bayes" if "bayes" in route.path else "Read"],
            "security": [{"token": []}] if route.writes else [{}, {"token": []}],
            "responses": answers(result, *(["200", "201"] if route.writes and route.method == "POST" else ["200"])),
            **_inputs(route, reference, components[reference["$ref"].rpartition("/")[2]]),
        }
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "allelebase", "version": __version__},
            "paths": paths,
            "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        }
    )


def _members(result: Any) -> list[Any]:
    """The structures that an answer can be. A file is none."""
    return [] if result is Export else list(result.__args__) if " | " in str(result) else [result]


def _inputs(route: Route, reference: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    if route.method == "POST" and not route.takes_upload:
        return {"requestBody": {"required": True, "content": {"application/json": {"schema": reference}}}}
    inputs: dict[str, Any] = {
        "parameters": [
            {
                "name": name,
                "in": "path" if f":{name}>" in route.path else "query",
                "required": name in arguments["required"],
                "schema": (in_query := _in_query(field)),
                "description": in_query.get("description", ""),
            }
            for name, field in arguments["properties"].items()
        ]
    }
    if route.takes_upload:
        form = {"type": "object", "properties": {"file": _FILE, "panel": _FILE}, "required": ["file"]}
        content = {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": _FILE}}
        inputs["requestBody"] = {"required": True, "content": content}
    return inputs


def _in_query(field: dict[str, Any]) -> dict[str, Any]:
    """A query can carry neither null nor an object."""
    rest = {key: value for key, value in field.items() if key != "anyOf" and value is not None}
    rest |= {key: min(rest[key], most) for key, most in _MOST_IN_A_QUERY.items() if key in rest}
    options = [option for option in field.get("anyOf", []) if option.get("type") != "null" and "$ref" not in option]
    return rest | _in_query(options[0]) if options else rest
