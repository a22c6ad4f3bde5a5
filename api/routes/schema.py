"""The OpenAPI document. A body's schema allows the short forms that its model expands."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from precog.api.bodies import MOST_BYTES
from precog.api.errors import documented
from precog.api.routes.examples import EXAMPLES
from precog.api.routes.requests import BatchBody
from precog.core.io.yaml_files import as_list
from precog.forecasting.arguments import PILOT_PATTERN
from precog.planning.plans.config import GOAL_FIELDS, Budget, Costs, Goal, Pilot, Plan

_REFERENCE = "#/components/schemas/{model}"
_NUMBER_AS_TEXT = {"type": "string", "pattern": r"^\s*\d+([.,]\d+)?%?\s*$"}
_BARE_LISTS: dict[type, str] = {Plan: "experiments", BatchBody: "rows"}


def takes(body: type[BaseModel], responses: dict[int | str, dict[str, Any]] | None = None) -> dict[str, Any]:
    """Return the decorator's arguments for a route that reads its own `body`, so that OpenAPI still describes it."""
    content = {
        "schema": {"$ref": _REFERENCE.format(model=body.__name__)},
        "examples": {name: {"summary": name, "value": value} for name, value in EXAMPLES[body].items()},
    }
    request_body = {"required": True, "description": f"At most {MOST_BYTES:,} bytes."}
    return {
        "responses": documented(408, 413) | (responses or {}),
        "openapi_extra": {"requestBody": request_body | {"content": {"application/json": content}}},
    }


def document(app: FastAPI, needs_token: bool) -> dict[str, Any]:
    """Return the app's OpenAPI document, with the schemas of the bodies that its routes read themselves."""
    whole = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    _, bodies = models_json_schema(
        [(body, "validation") for body in EXAMPLES], ref_template=_REFERENCE, schema_generator=_WithShortForms
    )
    whole["components"]["schemas"] |= bodies["$defs"]
    if needs_token:
        whole["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        whole["security"] = [{"token": []}]
        whole["paths"]["/healthz"]["get"]["security"] = []
    return whole


class _WithShortForms(GenerateJsonSchema):
    """Generates schemas that also allow the short forms, such as `17/50` for a pilot."""

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        long = super().function_before_schema(schema)
        if schema["function"]["function"] is as_list:
            forms = long.get("anyOf", [long])
            return {"anyOf": [*forms, forms[0]["items"]]}
        return {"anyOf": [long, _NUMBER_AS_TEXT]} if long.get("type") == "number" else long

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        long: dict[str, Any] = super().model_schema(schema) | {"additionalProperties": False}
        short = _short_forms(schema["cls"], long["properties"])
        if not short:
            return long
        about = {key: long.pop(key) for key in ("title", "description") if key in long}
        return about | {"anyOf": [long, *short]}


def _short_forms(kind: type, fields: dict[str, Any]) -> list[JsonSchemaValue]:
    if kind in _BARE_LISTS:
        listed = fields[_BARE_LISTS[kind]]
        return [listed.get("anyOf", [listed])[0]]
    if kind in (Budget, Costs):
        return [fields["money"]["anyOf"][0], _NUMBER_AS_TEXT]
    if kind is Pilot:
        return [{"type": "string", "pattern": PILOT_PATTERN, "examples": ["17/50", "17-20/50"]}]
    if kind is Goal:
        forms: list[JsonSchemaValue] = [{"type": "string", "examples": ["separate", "unsaturated", "pass 70"]}]
        for goal, field in GOAL_FIELDS.items():
            values = [fields[field]] if goal == "pass" else [fields[field], {"const": True}]
            keys = {goal: {"anyOf": values}, "models": fields["models"]}
            forms.append({"type": "object", "properties": keys, "required": [goal], "additionalProperties": False})
        return forms
    return []
