"""The `classifier:` engine on tiny random models, against transformers' own forward pass."""

import pytest
from support.server import sums

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["[UNK]", "[PAD]", "user", "assistant", "the", "sky", "is", "blue", "green", "what", "colour", "?"]
CHAT = "{% for message in messages %}{{ message.role }} {{ message.content }} {% endfor %}"
PAIR = {"question": "what colour is the sky ?", "response_a": "blue", "response_b": "the sky is green", "label": "A"}
CLAIM = {"evidence": "the sky is blue", "response": "the sky is green", "label": False}


@pytest.fixture
def tiny(tmp_path):
    """Save a random classifier with these labels, and return its engine and a function that gives its logits."""

    def save(labels, template=None, has_head=True):
        vocabulary = {word: number for number, word in enumerate(WORDS)}
        backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="[UNK]"))
        backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=template)
        config = transformers.LlamaConfig(
            vocab_size=len(WORDS),
            hidden_size=16,
            intermediate_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            max_position_embeddings=40,
            initializer_range=0.3,
            id2label=dict(enumerate(labels)),
        )
        torch.manual_seed(0)
        model = transformers.LlamaForSequenceClassification(config)
        (model if has_head else model.model).save_pretrained(tmp_path / "tiny")
        tokenizer.save_pretrained(tmp_path / "tiny")
        return f"classifier:{tmp_path / 'tiny'}", lambda text: model(**tokenizer(text, return_tensors="pt")).logits[0]

    return save


@pytest.mark.parametrize(("template", "form"), [(CHAT, "user {} assistant {}"), (None, "{} {}")])
def test_a_reward_model_prefers_the_higher_reward_in_either_order(tiny, judged, exported, template, form):
    engine, logits = tiny(["reward"], template)
    (cell,) = judged([PAIR], judges=[engine])
    lead = logits(form.format(PAIR["question"], "blue")) - logits(form.format(PAIR["question"], PAIR["response_b"]))
    (row,) = exported()
    assert row["probability"] == pytest.approx(torch.sigmoid(lead).item(), abs=1e-4)
    assert row["verdict"] == ("A" if lead > 0 else "B")
    assert cell["consistency"] == 100


def test_an_entailment_model_gives_the_probability_of_that_label(tiny, judged, exported):
    engine, logits = tiny(["contradiction", "ENTAILMENT", "neutral"])
    (cell,) = judged([CLAIM, CLAIM | {"evidence": "the sky is blue " * 20}], judges=[engine], budgets=[512])
    short, long = exported()
    expected = logits("the sky is blue the sky is green").softmax(0)[1].item()
    assert short["probability"] == pytest.approx(expected, abs=1e-4)
    assert long["status"] == "too long"
    assert cell["forecast"] is not None


@pytest.mark.parametrize(
    ("labels", "has_head", "cause"),
    [(["joy", "anger"], True, "none of its labels (joy, anger)"), (["reward"], False, "no trained classifier")],
)
def test_a_model_that_cannot_judge_is_refused(tiny, cli, sweep, labels, has_head, cause):
    engine, _ = tiny(labels, has_head=has_head)
    outcome = cli("judge", "run", sweep(sums(2), judges=[engine]))
    assert outcome.status == 1
    assert cause in outcome.err


def test_a_classifier_skips_scores_and_personas(tiny, cli, sweep, write):
    engine, _ = tiny(["reward"])
    write("rated.jsonl", [{"question": "what ?", "response": "blue", "ratings": {"overall": 4}}])
    path = sweep([PAIR], judges=[engine], datasets=["rated.jsonl", "items.jsonl"], strategies=["single", "personas"])
    result = cli("judge", "run", path, "--json").json
    assert [(cell["mode"], cell["strategy"]) for cell in result["cells"]] == [("pairwise", "single")]
    assert any("gives no scores" in warning for warning in result["warnings"])
