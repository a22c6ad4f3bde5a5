"""A few bodies for each route, shown in OpenAPI. The tests send every one."""

from typing import Any

from pydantic import BaseModel

from precog.api.routes.choice_request import ChoiceBody
from precog.api.routes.requests import BatchBody, ComparisonBody, ForecastBody, PrecedentsBody, Settlement
from precog.planning.plans.config import Plan

_LAW = "Multiple-choice questions with five options on Korean law, from licensing exams. Zero-shot; we report accuracy."
_SUMS = "Grade-school maths word problems with a numeric answer, scored by exact match."
_MODELS = ["Llama-3.1-8B-Instruct", "GPT-4o"]

EXAMPLES: dict[type[BaseModel], dict[str, Any]] = {
    ForecastBody: {
        "two models": {"description": _LAW, "models": _MODELS},
        "narrowed by a pilot": {"description": _LAW, "models": _MODELS, "pilot": {"GPT-4o": "31/50"}},
        "with more options": {"description": _LAW, "known": {"GPT-4o": 61.5}, "vary": {"options": [5, 20]}},
        "a known benchmark": {"benchmark": "GSM8K", "models": _MODELS},
        "a variant": {"description": _SUMS, "like": ["GSM8K"], "models": _MODELS},
        "your own model": {"description": _LAW, "models": ["Acme-7B"], "scored": {"MMLU": 74, "GSM8K": 91}},
    },
    BatchBody: {
        "two rows": {
            "rows": [
                {"id": "law", "description": _LAW, "model": "GPT-4o"},
                {"id": "sums", "description": _SUMS, "model": "Qwen3-8B", "shots": 5},
            ]
        }
    },
    PrecedentsBody: {"the five closest": {"description": _LAW, "models": ["GPT-4o"], "count": 5}},
    Plan: {
        "one experiment": {"experiments": [{"name": "law", "description": _LAW, "models": _MODELS}]},
        "under a budget": {
            "budget": 50,
            "experiments": [
                {"name": "law", "description": _LAW, "models": _MODELS, "items": 500, "goal": "separate", "costs": 30},
                {"name": "sums", "description": _SUMS, "models": "Qwen3-8B", "goal": "pass 70", "costs": 30},
            ],
        },
    },
    ComparisonBody: {
        "a redesign after a pilot": {
            "designs": [
                {"name": "A", "description": _LAW, "models": _MODELS, "pilot": {"GPT-4o": "47/50"}},
                {"name": "B", "description": _LAW, "models": _MODELS, "overrides": {"options": 10}},
            ]
        }
    },
    ChoiceBody: {
        "after a pilot": {
            "description": "Sort customers' emails into eight departments. We report zero-shot accuracy.",
            "reach": 85,
            "models": ["GPT-4o-mini", "GPT-4o"],
            "pilot": {"GPT-4o-mini": "44/50"},
            "prices": {"GPT-4o": {"input_price": 2, "output_price": 8}},
        }
    },
    Settlement: {"a score": {"score": 61.5, "items": 500}},
}
