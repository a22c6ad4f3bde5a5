import pytest

from precog.engines.thinking import without_thinking

BLOCKS = {
    "DeepSeek": ("<think>", "</think>", ""),
    "Seed": ("<seed:think>", "</seed:think>", "<seed:eos>"),
    "LongCat": ("<longcat_think>", "</longcat_think>", ""),
    "harmony": (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    "harmony, with a format": (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
        "<|end|>",
    ),
    "harmony, without special tokens": ("analysis", "assistantfinal", ""),
    "Gemma 4": ("<|channel>thought\n", "<channel|>", "<turn|>"),
    "Kimi": ("◁think▷", "◁/think▷", ""),
    "Kimi K3": ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", "<|close|>response<|sep|>"),
    "Mistral": ("[THINK]", "[/THINK]", ""),
    "Cohere": ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    "Apertus": ("<|inner_prefix|>", "<|inner_suffix|>", ""),
    "Granite": ("Here is my thought process:", "Here is my response:", ""),
    "a prompt's own": ("<scratchpad>", "</scratchpad>", ""),
}


@pytest.mark.parametrize(("opening", "closing", "end"), BLOCKS.values(), ids=BLOCKS)
def test_reasoning_is_no_part_of_the_reply(opening, closing, end):
    assert without_thinking(f"{opening}Perhaps 11.{closing}13{end}") == "13"
    assert without_thinking(f"Perhaps 11.{closing}13{end}") == "13"
    assert without_thinking(f"{opening}Perhaps 11, or") == ""


def test_a_block_inside_a_cut_off_block_does_not_end_it():
    assert without_thinking("<think>I should write <reasoning>sums</reasoning> and then 11") == ""


@pytest.mark.parametrize(
    "reply",
    [
        "analysis of variance",
        "finally, 13",
        "The assistant finally says 13.",
        "It leaves a `</think>` tag in.",
        'It opens with "<think>", which is untidy.',
    ],
)
def test_a_reply_that_only_looks_like_reasoning_is_kept(reply):
    assert without_thinking(reply) == reply
