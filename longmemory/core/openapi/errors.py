"""The error answers, described once and referred to by every operation."""

from typing import Any

from longmemory.core.http.responses import STORE_ROUTE

Json = dict[str, Any]

STATUSES = {
    "400": ("BadRequest", "The request is malformed or breaks a rule. The message says how."),
    "401": ("Unauthorized", "The key is missing or unknown."),
    "403": ("Forbidden", "The key is read-only, or the request's host or origin is refused."),
    "404": ("NotFound", "No such thing in this tenant."),
    "409": ("Conflict", "The change clashes with what is stored."),
    "413": ("TooLarge", "The body is over this route's limit."),
    "429": ("RateLimited", "The tenant is over its rate limit."),
    "5XX": ("ServerError", "The server failed, is busy, or is not set up for this route."),
}
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
TEXT = {"type": "string"}


def shape(required: Json, **optional: Json) -> Json:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def ref(section: str, name: str) -> Json:
    return {"$ref": f"#/components/{section}/{name}"}


CLASH = {"conflicting_memory_id": TEXT, "conflicting_path": TEXT}
STORE_DETAIL = {"type": TEXT, "message": TEXT, "error_code": TEXT}
SCHEMAS = {
    "Error": shape({"error": ref("schemas", "ErrorDetail")}),
    "ErrorDetail": shape({"code": TEXT, "message": TEXT}, **CLASH),
    "StoreError": shape(
        {"type": TEXT | {"enum": ["error"]}, "error": ref("schemas", "StoreErrorDetail")}
    ),
    "StoreErrorDetail": shape(STORE_DETAIL | {"details": shape({"error_code": TEXT})}, **CLASH),
}


def error_responses(path: str, method: str, *, keyed: bool) -> Json:
    impossible = set() if keyed else {"400", "401", "404", "429"}
    if method == "GET":
        impossible |= {"409", "413"}
    family = "Store" if STORE_ROUTE.match(path) else ""
    return {
        status: ref("responses", family + name)
        for status, (name, _) in STATUSES.items()
        if status not in impossible
    }


def add_components(result: Json, **context: Any) -> Json:
    result["components"]["schemas"] |= SCHEMAS
    result["components"]["responses"] = {
        family + name: {
            "description": meaning,
            "content": {"application/json": {"schema": ref("schemas", f"{family}Error")}},
            **({"headers": RETRY_AFTER} if status == "429" else {}),
        }
        for family in ("", "Store")
        for status, (name, meaning) in STATUSES.items()
    }
    return result
