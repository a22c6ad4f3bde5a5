import pytest

from precog.corpus.corpus import shipped_corpus
from precog.corpus.models.catalogue import Catalogue


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(shipped_corpus().models.values())


@pytest.mark.parametrize(
    ("spelling", "name", "effort"),
    [
        ("LLaVA-Video-7B", "LLaVA-Video-7B-Qwen2", ""),
        ("Video LLaVA 7B", "Video-LLaVA-7B", ""),
        ("LLaVA-NeXT-Mistral-7B", "LLaVA-1.6-Mistral-7B", ""),
        ("Qwen-2.5-VL-72B-Ins", "Qwen2.5-VL-72B-Instruct", ""),
        ("Qwen3-Next-80B-Thinking", "Qwen3-Next-80B-A3B-Thinking", ""),
        ("Qwen3-235B-Thinking-2507", "Qwen3-235B-A22B-Thinking-2507", ""),
        ("Qwen3-30B thinking", "Qwen3-30B-A3B", "thinking"),
        ("Claude Opus 4.6 (max)", "Claude-Opus-4.6", "xhigh"),
        ("Qwen3 (Max)", "Qwen3-Max", ""),
    ],
)
def test_a_printed_name_is_told_from_its_look_alikes(catalogue, spelling, name, effort):
    match = catalogue.resolve(spelling)
    assert (match.model.name, match.effort) == (name, effort)
