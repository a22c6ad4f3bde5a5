import pytest
from support.commands import LAW

import precog
from precog.corpus.corpus import shipped_corpus
from precog.corpus.models.catalogue import Catalogue


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(shipped_corpus().models.values())


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("gpt-4o", "GPT-4o"),
        ("openai/gpt-4o-2024-08-06", "GPT-4o"),
        ("GPT 4o mini", "GPT-4o-mini"),
        ("claude-3-5-sonnet-20241022", "Claude-3.5-Sonnet"),
        ("meta-llama/Llama-3.1-8B-Instruct", "Llama-3.1-8B-Instruct"),
        ("meta-llama/Llama-3.1-8B", "Llama-3.1-8B-Base"),
        ("llama3:8b", "Llama-3-8B-Instruct"),
        ("us.anthropic.claude-3-7-sonnet-20250219-v1:0", "Claude-3.7-Sonnet"),
        ("claude-3-5-sonnet-v2@20241022", "Claude-3.5-Sonnet"),
        ("meta.llama3-1-70b-instruct-v1:0", "Llama-3.1-70B-Instruct"),
        ("gpt-35-turbo", "GPT-3.5-Turbo"),
        ("hf:Qwen/Qwen3-1.7B", "Qwen3-1.7B"),
        ("hf:Qwen/Qwen3-1.7B@main", "Qwen3-1.7B"),
        ("ollama/llama3:70b", "Llama-3-70B-Instruct"),
        ("ollama_chat/gemma2:27b", "Gemma-2-27B-it"),
        ("openai:qwen2.5:7b@http://127.0.0.1:11434/v1", "Qwen2.5-7B-Instruct"),
        ("openai/qwen2.5:7b", "Qwen2.5-7B-Instruct"),
        ("ollama/llama3:8b-text-q8_0", "Llama-3-8B-Base"),
        ("ollama/gpt-oss:120b-cloud", "gpt-oss-120b"),
        ("groq/llama-3.1-8b-instant", "Llama-3.1-8B-Instruct"),
        ("vllm/meta-llama/Llama-3.1-8B", "Llama-3.1-8B-Base"),
        ("openrouter/qwen/qwen3-14b:free", "Qwen3-14B"),
        ("au.anthropic.claude-3-7-sonnet-20250219-v1:0", "Claude-3.7-Sonnet"),
        ("bedrock/us-gov.meta.llama3-1-70b-instruct-v1:0", "Llama-3.1-70B-Instruct"),
        ("eu.deepseek.r1-v1:0", "DeepSeek-R1"),
        ("openai.gpt-oss-20b-1:0", "gpt-oss-20b"),
        ("@cf/meta/llama-3.1-8b-instruct", "Llama-3.1-8B-Instruct"),
    ],
)
def test_spellings_resolve(spelling, name):
    result = precog.forecast(LAW, [spelling])
    assert (result.forecasts[0].resolved, result.warnings) == (name, [])


@pytest.mark.parametrize(
    "name", ["Qwen/Qwen3-8B@step0", "Qwen/Qwen3-8B@2000", "Qwen/Qwen3-8B@stage1-tokens4B", "runs/step_50/Qwen3-8B"]
)
def test_a_checkpoint_is_not_its_released_model(name):
    result = precog.forecast(LAW, [name])
    assert result.forecasts[0].resolved is None
    assert "is unknown: its ability comes from its peers (8" in result.warnings[0]


@pytest.mark.parametrize(
    ("printed", "name", "effort"),
    [
        ("Anthropic Claude 3 Opus", "Claude-3-Opus", ""),
        ("Google: Gemini 2.5 Flash", "Gemini-2.5-Flash", ""),
        ("OpenAI GPT-o4-mini", "o4-mini", ""),
        ("Opus 4.1", "Claude-Opus-4.1", ""),
        ("Deep Seek V3", "DeepSeek-V3", ""),
        ("GPT-4o (zero-shot, 3 runs)", "GPT-4o", ""),
        ("GPT-5 (medium reasoning, with search)", "GPT-5", "medium"),
        ("Claude Sonnet 4.5 (Claude Code)", "Claude-Sonnet-4.5", ""),
        ("OpenHands + GPT-5 (high)", "GPT-5", "high"),
        ("SWE-agent (GPT-4o)", "GPT-4o", ""),
        ("Llama 3 8B [5-shot]", "Llama-3-8B-Instruct", ""),
        ("Llama-3-8B (base, 5-shot)", "Llama-3-8B-Base", ""),
        ("GPT-4o (mini, with search)", "GPT-4o-mini", ""),
        ("Qwen3.5-122B", "Qwen3.5-122B-A10B", ""),
        ("o1-preview-0912", "o1-preview", ""),
        ("deepseek-r1:14b", "DeepSeek-R1-Distill-Qwen-14B", ""),
        ("phi4:14b", "Phi-4", ""),
        ("qwen2.5vl:32b", "Qwen2.5-VL-32B-Instruct", ""),
    ],
)
def test_a_name_resolves_as_papers_print_it(catalogue, printed, name, effort):
    match = catalogue.resolve(printed)
    assert (match.model.name, match.effort, match.known) == (name, effort, True)


@pytest.mark.parametrize(
    "name",
    [
        "Qwen3-8B (fine-tuned)",
        "Llama-3.1-8B-Instruct (SFT, ours)",
        "Nimbus (Qwen3-8B)",
        "Qwen3-8B + LoRA",
        "Phi-4 (70B)",
        "Qwen3-30B-A9B",
        "Qwen3-33B",
        "GPT-4o (nano)",
        "OpenAI o9",
    ],
)
def test_a_name_of_other_weights_resolves_to_no_known_model(catalogue, name):
    assert not catalogue.resolve(name).known


def test_a_name_that_tells_nothing_gets_a_middling_forecast_and_the_widest_interval():
    names = ["my-judge", "Llama-3.2-1B-Instruct", "GPT-5", "Nimbus-3-8B-Instruct"]
    anonymous, weak, strong, sized = precog.forecast(LAW, names).forecasts
    third = (strong.score - weak.score) / 3
    assert weak.score + third / 2 < anonymous.score < strong.score - third
    assert anonymous.high - anonymous.low > max(other.high - other.low for other in (weak, strong, sized))


def test_a_near_miss_is_read_with_a_warning():
    result = precog.forecast(LAW, ["Lama-3.1-8B-Instruct"])
    assert "did you mean Llama-3.1-8B-Instruct" in result.warnings[0]


def test_an_unknown_model_is_placed_among_its_peers():
    peers = ["Qwen2.5-7B-Instruct", "Llama-3.1-8B-Instruct", "Gemma-2-9B-it", "Qwen3-8B"]
    result = precog.forecast(LAW, ["Nimbus-3-8B-Instruct", *peers])
    unknown, *known = result.forecasts
    assert "peers (8B, instruct" in result.warnings[0]
    assert "Close names" in result.warnings[0]
    assert min(f.score for f in known) - 3 < unknown.score < max(f.score for f in known) + 3
    assert unknown.high - unknown.low > sum(f.high - f.low for f in known) / len(known)


def test_a_model_can_be_given_by_its_facts():
    names = [
        "size=8B,date=2023-06,kind=base",
        "size=8B,date=2025-06,kind=instruct",
        "size=70B,date=2026-06,kind=reasoning",
    ]
    old, middle, new = precog.forecast(LAW, names).forecasts
    assert old.score < middle.score < new.score


def test_the_catalogue_is_listed(cli):
    first = cli("models", "openai/gpt-4o-2024-08-06", "--json").lines[0]
    assert (first["name"], first["maker"], first["kind"]) == ("GPT-4o", "OpenAI", "instruct")
    assert first["aliases"]
    assert first["released"]
    assert first["records"] > 100
    assert (first["context_tokens"], first["open_weights"], first["input_price"]) == (128_000, False, 2.5)
    assert "image" in first["inputs"]
    listing = cli("models").out
    assert "Qwen3-8B" in listing
    assert "2.5 / 10" in listing
