"""The exchange is found in tables as people and other tools save them."""

import json
import zipfile

import openpyxl
import pytest
from support.server import asked
from support.tickets import POLITE, load, save

QUESTIONS = ["Where is my parcel today?", "Can I pay by invoice?", "Do you ship to Peru?", "Why was I charged twice?"]
REPLIES = ["It left our store on Monday.", "Yes, within thirty days.", "We do, by air mail.", "One charge was a hold."]
EXCHANGES = list(zip(QUESTIONS, REPLIES, strict=True))


@pytest.fixture
def read(cli, server, tmp_path, monkeypatch):
    """Judge a file, and return how its first row was read: the texts of its prompt, and the guessed columns."""
    monkeypatch.chdir(tmp_path)
    server.script = lambda body: "Pass"

    def call(path, *flags):
        flags = ["--judge", server.engine(), "--criteria", POLITE, *flags]
        result = cli("judge", "run", path, *flags, "-o", "judged.csv", "--json").json
        assert {row["verdict"] for row in load("judged.csv")} == {"pass"}
        prompt = next(asked(body) for body in server.bodies if REPLIES[0] in asked(body))
        return prompt, {field: names[0] for field, names in result["datasets"][0]["guessed_columns"].items()}

    return call


def named(question, response, **others):
    return [{question: asking, response: reply, **others} for asking, reply in EXCHANGES]


@pytest.mark.parametrize(
    ("question", "response"),
    [
        ("customer_message", "bot_reply"),
        ("Customer says", "Agent says"),
        ("userQuery", "assistantText"),
        ("Frage", "Antwort"),
        ("客户问题", "机器人回复"),
        ("Q", "A"),
        ("Prompt text", "Model response (v2)"),
        ("left", "other"),
    ],
)
def test_unusual_names_are_read(read, question, response):
    others = {"Reply time (ms)": 120, "response_id": "r-1", "Reviewer notes": "This one was quite rude."}
    prompt, guessed = read(save("answers.csv", named(question, response, **others)))
    assert guessed == {"question": question, "response": response}
    assert "rude" not in prompt


def test_answer_is_the_response_unless_another_column_is(read):
    assert read(save("a.csv", named("question", "answer")))[1] == {"response": "answer"}
    assert read(save("b.csv", named("question", "Bot reply", answer="Soon")))[1]["reference"] == "answer"
    guessed = read(save("c.csv", named("question", "answer", **{"Expected result": "Soon"})))[1]
    assert guessed == {"response": "answer", "reference": "Expected result"}


def test_precog_asks_where_it_cannot_tell(cli, server, read):
    table = save("answers.csv", [row | {"new reply": "It is on its way."} for row in named("question", "old reply")])
    cli("judge", "run", table, "--judge", server.engine()).failed(2, "old reply, new reply", "--column response=NAME")
    assert "on its way" not in read(table, "--column", "response=old reply")[0]


def test_only_peoples_verdicts_are_taken_for_labels(read):
    rows = named("question", "response", label="billing", escalated="yes", predicted_label="no")
    assert read(save("a.csv", rows))[1] == {}
    assert read(save("c.csv", named("question", "response", label="A", human_ok="unsure", gold_label="no")))[1] == {}
    assert read(save("b.csv", named("question", "response", **{"Human OK?": "yes"})))[1] == {"label": "Human OK?"}


def test_a_column_called_prompt_may_name_the_version(read):
    assert QUESTIONS[0] in read(save("a.csv", named("input", "output", prompt="v1")))[0]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("above", ["", "Support export\n\n", "Exported{0}2026-03-01\n", "Support export{0}{0}{0}\n"])
def test_the_header_is_found_without_a_usual_name(read, delimiter, above):
    rows = named("Customer says", "Bot says", Team="north", Shift="day")
    read(save("answers.csv", rows, delimiter, above.format(delimiter)))
    assert [{name: row[name] for name in rows[0]} for row in load("judged.csv")] == rows


def test_a_usual_name_in_a_cell_is_no_header(read):
    read(save("answers.csv", named("Customer says", "Bot says", Kind="question")))
    assert len(load("judged.csv")) == len(EXCHANGES)


def test_a_workbook_with_a_title_and_a_sheet_of_notes_is_read(read):
    book = openpyxl.Workbook()
    book.active.append(["These are the replies of March."])
    sheet = book.create_sheet("Replies")
    for row in [["Replies of March"], [], ["No.", "Customer", "Chatbot"], *([7, *pair] for pair in EXCHANGES)]:
        sheet.append(row)
    book.save("answers.xlsx")
    assert read("answers.xlsx")[1] == {"question": "Customer", "response": "Chatbot"}
    assert len(load("judged.csv")) == len(EXCHANGES)


def chat(question, *replies):
    turns = [("user", "Hello there."), ("assistant", "How may I help?"), ("user", question)]
    turns += [("assistant", reply) for reply in replies]
    return [{"role": role, "content": content} for role, content in turns]


def served(reply):
    return [{"index": 0, "message": {"role": "assistant", "content": reply}}]


@pytest.mark.parametrize(
    "layout",
    [
        lambda question, reply: {"messages": chat(question, reply)},
        lambda question, reply: {"Transcript": chat(question, reply)},
        lambda question, reply: {"messages": chat(question), "choices": served(reply)},
        lambda question, reply: {"request": {"messages": chat(question)}, "response": {"choices": served(reply)}},
    ],
)
def test_chat_logs_are_read_with_their_earlier_turns(read, write, layout):
    prompt, _ = read(write("log.jsonl", [layout(*pair) for pair in EXCHANGES]))
    assert f"Assistant: How may I help?\nUser: {QUESTIONS[0]}" in prompt
    assert prompt.count(REPLIES[0]) == 1
    assert "role" not in prompt


def test_nested_fields_are_found_and_a_record_is_not_shown_whole(read, write):
    rows = [
        {
            "inputs": {"question": question, "tag": "secret"},
            "outputs": {"text": reply, "chunks": ["Parcels take a day or two."]},
        }
        for question, reply in EXCHANGES
    ]
    prompt, guessed = read(write("runs.json", json.dumps(rows)))
    assert guessed == {"question": "inputs.question", "response": "outputs.text", "evidence": "outputs.chunks"}
    assert "secret" not in prompt


def harness_sample(number, document, said):
    arguments = {"gen_args_0": {"arg_0": f"Q: {QUESTIONS[number]}\nA:", "arg_1": {"until": ["\n"]}}}
    return {"doc_id": number, "doc": document, "target": "Soon", "arguments": arguments, "resps": [[said]]}


@pytest.mark.parametrize("key", ["question", "sentence"])
def test_the_harnesss_samples_are_read_without_their_documents(read, write, key):
    rows = [harness_sample(number, {key: QUESTIONS[number], "key": "secret"}, REPLIES[number]) for number in range(4)]
    prompt, _ = read(write("samples_shop.jsonl", rows))
    assert QUESTIONS[0] in prompt
    assert "Soon" in prompt
    assert "secret" not in prompt


def test_likelihoods_are_no_responses(cli, server, write):
    samples = write("samples_shop.jsonl", [harness_sample(0, {"question": QUESTIONS[0]}, ["-2.5", "False"])])
    cli("judge", "run", samples, "--judge", server.engine()).failed(2, "likelihoods")


@pytest.mark.parametrize("suffix", [".json", ".eval"])
def test_inspects_logs_are_read_with_all_their_epochs(read, write, suffix):
    samples = [
        {"id": number, "epoch": epoch, "input": question, "target": "Soon", "output": {"choices": served(reply)}}
        for number, (question, reply) in enumerate(EXCHANGES)
        for epoch in (1, 2)
    ]
    header = {"version": 2, "status": "success", "eval": {"task": "shop"}}
    write("log.json", header | {"samples": samples, "reductions": [{"scorer": "match", "samples": []}]})
    with zipfile.ZipFile("log.eval", "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
    prompt, _ = read(f"log{suffix}")
    assert QUESTIONS[0] in prompt
    assert "role" not in prompt
    assert len(load("judged.csv")) == len(samples)
