"""Nothing in a row is dropped unseen, and no label reaches a prompt."""

import numpy as np
import pandas as pd
import pytest
from support.server import asked, number_in, sums

ASKED = {"question": "Which is a fruit?", "response": "The answer is B."}
FOODS = ["leek", "plum", "rice"]
SHOWN_FOODS = "A) leek  B) plum  C) rice"
CHAT = [
    {"role": "system", "content": "You sell tickets."},
    {"role": "user", "content": "One to Ghent."},
    {"role": "assistant", "content": "For when?"},
    {"role": "user", "content": [{"type": "text", "text": "Friday."}]},
    {"role": "assistant", "content": "That is 9 euros."},
]
SHOWN_CHAT = (
    "System: You sell tickets.\nUser: One to Ghent.\nAssistant: For when?\nUser: Friday.\nResponse: That is 9 euros.\n"
)


@pytest.fixture
def previewed(cli, sweep):
    """What a dry run says of a data set."""

    def call(*arguments, **keys):
        estimate = cli("judge", "run", sweep(*arguments, **keys), "--dry-run", "--json").json
        (dataset,) = estimate["datasets"]
        return dataset | {"asked": dataset["prompt"][-1]["content"], "warnings": " ".join(estimate["warnings"])}

    return call


@pytest.fixture
def as_csv(tmp_path):
    """Write rows as pandas does, and give the data set that names the file."""

    def call(rows):
        pd.DataFrame(rows).to_csv(tmp_path / "rows.csv", index=False)
        return {"path": "rows.csv"}

    return call


@pytest.mark.parametrize(
    "options",
    [
        {"options": FOODS},
        {"Options": {"C": "rice", "A": "leek", "B": "plum", "D": None}},
        {"options": ["A. leek", "B. plum", "C. rice"]},
        {"options": "a ) leek , b ) plum , c ) rice"},
        {"options": "leek | plum | rice"},
        {"choices": [{"label": letter, "text": food} for letter, food in zip("ABC", FOODS, strict=True)]},
        {"A": "leek", "B": "plum", "C": "rice", "D": ""},
        {"Option A": "leek", "Option B": "plum", "Option C": "rice"},
        {"choice_1": "leek", "choice_2": "plum", "choice_3": "rice"},
        {"ending0": "leek", "ending1": "plum", "ending2": "rice"},
    ],
)
def test_options_reach_the_prompt(previewed, options):
    dataset = previewed([ASKED | options | {"reference": "plum"}])
    assert f"Which is a fruit?\n{SHOWN_FOODS}\n" in dataset["asked"]
    assert "Reference answer: B) plum\n" in dataset["asked"]
    assert dataset["unshown_columns"] == []


def test_options_that_cannot_be_told_apart_follow_the_question(previewed):
    dataset = previewed([ASKED | {"options": "leek, plum or rice", "reference": "plum"}])
    assert "Which is a fruit?\nOptions: leek, plum or rice\n" in dataset["asked"]


def test_a_requests_settings_are_no_options(previewed):
    dataset = previewed([ASKED | {"options": {"temperature": 0.25}, "reference": "B"}])
    assert "0.25" not in dataset["asked"]
    assert dataset["unshown_columns"] == ["options"]


@pytest.mark.parametrize(
    ("reference", "shown"),
    [
        ("C and B", "all of these options, and no other: B) plum  C) rice"),
        ("BC", "all of these options, and no other: B) plum  C) rice"),
        ("(b) plum", "B) plum"),
        (["plum", "C"], "any one of these is right:\n- B) plum\n- C) rice"),
    ],
)
def test_a_reference_may_name_several_options(previewed, reference, shown):
    assert f"Reference answer: {shown}\n" in previewed([ASKED | {"choices": FOODS, "reference": reference}])["asked"]


@pytest.mark.parametrize(
    ("options", "indices", "columns"),
    [
        ({"choices": FOODS}, [1, 0], {}),
        ({"choices": FOODS}, [2, 3], {}),
        ({"option1": "leek", "option2": "plum", "option3": "rice"}, ["2"], {}),
        ({"choices": FOODS}, [1], {"index_from_0": "answer"}),
        ({"choices": FOODS}, [2], {"index_from_1": "answer"}),
    ],
)
def test_the_whole_file_tells_where_indices_start(previewed, options, indices, columns):
    rows = [ASKED | options | {"answer": index} for index in indices]
    dataset = previewed(rows, {"columns": columns}, limit=1, shuffle=False)
    assert "Reference answer: B) plum\n" in dataset["asked"]


@pytest.mark.parametrize(
    ("choices", "readings"),
    [(FOODS, "an index from 0 or an index from 1"), (["2", "8", "1"], "or an option's text")],
)
def test_an_ambiguous_index_is_refused(cli, sweep, choices, readings):
    path = sweep([ASKED | {"choices": choices, "reference": 2}])
    cli("judge", "run", path).failed(2, "items.jsonl", readings, "index_from_0: reference")


def test_a_number_beyond_the_options_is_an_options_text(previewed):
    rows = [ASKED | {"choices": ["2", "8", "1"], "reference": number} for number in (2, 8)]
    assert "Reference answer: A) 2\n" in previewed(rows)["asked"]


@pytest.mark.parametrize("column", ["context", "contexts", "passage", "Retrieved Contexts"])
@pytest.mark.parametrize(
    ("dataset", "fields", "mode"),
    [
        ({}, {}, "reference"),
        ({"mode": "evidence"}, {}, "evidence"),
        ({"criteria": "It is kind."}, {}, "criteria"),
        ({"rubric": {"dimensions": ["warmth"]}}, {}, "score"),
        ({}, {"response_a": "A plum.", "response_b": "A leek."}, "pairwise"),
    ],
)
def test_evidence_and_references_reach_every_mode(previewed, column, dataset, fields, mode):
    row = ASKED | {column: ["Plums grow on trees.", "Leeks don't."], "ground_truth": "The plum"} | fields
    found = previewed([row], dataset)
    assert found["mode"] == mode
    assert "Evidence: Plums grow on trees.\nLeeks don't.\n" in found["asked"]
    assert "Reference answer: The plum\n" in found["asked"]


def test_criteria_and_a_second_turn_reach_the_modes_that_need_neither(previewed):
    row = ASKED | {"reference": "B", "question_2": "And a grain?", "response_2": "Rice."}
    shown = previewed([row], {"mode": "reference", "criteria": "Spelling counts."})["asked"]
    assert shown.startswith("Criteria: Spelling counts.\nQuestion:")
    assert "Follow-up request: And a grain?\nFollow-up response: Rice.\n" in shown


def test_a_row_without_evidence_gets_no_line_for_it(judged, server):
    judged([sums(2)[0] | {"evidence": "Sums add."}, sums(2)[1]], {"criteria": "It is kind."})
    assert {number_in(body): "Evidence" in asked(body) for body in server.bodies} == {0: True, 1: False}


def test_beside_a_reference_the_answer_is_the_response(previewed):
    shown = previewed([{"user_input": "Name a fruit.", "answer": "Leek", "ground_truth": "Plum"}])["asked"]
    assert shown.startswith("Question: Name a fruit.\nStudent response: Leek\nReference answer: Plum\n")


@pytest.mark.parametrize("kind", [list, np.array])
def test_lists_in_a_csv_are_read_as_lists(cli, sweep, server, as_csv, kind):
    passages = [["It's ripe.\nIt is red.", 'They say "plum".'], []]
    rows = [row | {"contexts": kind(own)} for row, own in zip(sums(2), passages, strict=True)]
    result = cli("judge", "run", sweep(dataset=as_csv(rows) | {"mode": "evidence"}), "--json").json
    assert result["cells"][0]["statuses"]["incomplete"] == 1
    (body,) = server.bodies
    assert asked(body).startswith('Evidence: It\'s ripe.\nIt is red.\nThey say "plum".\nRequest:')


@pytest.mark.parametrize(
    ("reference", "shown"),
    [
        (["Ghent", "Gent"], "any one of these is right:\n- Ghent\n- Gent"),
        ({"text": np.array(["Ghent", "Ghent"], dtype=object), "answer_start": np.array([4, 40])}, "Ghent"),
        ({"value": "Ghent", "aliases": ["Gand"]}, "any one of these is right:\n- Ghent\n- Gand"),
        ("[0, 1]", "[0, 1]"),
    ],
)
def test_references_in_a_csv(previewed, as_csv, reference, shown):
    assert f"Reference answer: {shown}\n" in previewed(dataset=as_csv([ASKED | {"reference": reference}]))["asked"]


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_conversation_is_read_from_json_and_from_csv(previewed, as_csv, kind):
    assert SHOWN_CHAT in previewed([{"messages": CHAT}])["asked"]
    assert SHOWN_CHAT in previewed(dataset=as_csv([{"messages": kind(CHAT)}]))["asked"]


@pytest.mark.parametrize(
    "row",
    [
        {"question": CHAT[:-1], "response": CHAT[-1]},
        {"prompt": CHAT[:-1], "completion": [{"type": "text", "text": "That is 9 euros."}]},
        {"question": "Friday.", "history": CHAT[:-2], "response": {"choices": [{"message": CHAT[-1]}]}},
        {"response": CHAT},
        {"question": "One to Ghent.", "response": CHAT},
    ],
)
def test_a_question_or_a_response_may_be_messages(previewed, row):
    assert SHOWN_CHAT in previewed([row])["asked"]


def test_two_conversations_are_shown_from_where_they_part(previewed):
    other = [*CHAT[:2], {"role": "assistant", "content": "Which day?"}, *CHAT[3:]]
    shown = previewed([{"response_a": CHAT, "response_b": other}])["asked"]
    assert "User: One to Ghent.\nResponse A: \nAssistant: For when?\nUser: Friday.\nAssistant: That is" in shown
    assert "Response B: \nAssistant: Which day?\nUser: Friday.\nAssistant: That is" in shown


def test_the_rows_of_an_export_may_stand_beside_its_prompt(previewed, write):
    write("export.json", {"prompt": "Add them up.", "samples": sums(3)})
    assert previewed(dataset={"path": "export.json"})["rows"] == 3


def test_an_image_is_refused(cli, sweep):
    content = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": "plum.png"}}]
    path = sweep([{"question": [{"role": "user", "content": content}], "response": "A plum."}])
    cli("judge", "run", path).failed(2, "items.jsonl", "image_url", "only text")


def test_a_dotted_name_reaches_inside_a_cell(previewed, cli, sweep):
    rows = [{"doc": {"Question": "Name a fruit.", "ok": True}, "replies": [["Plum"]]}]
    columns = {"question": "doc.question", "response": "replies.0.0", "label": "doc.ok"}
    assert "Request: Name a fruit.\nResponse: Plum\n" in previewed(rows, {"columns": columns})["asked"]
    cli("judge", "run", sweep(rows, {"columns": columns | {"question": "doc.query"}})).failed(2, "doc.query")
    cli("judge", "run", sweep(rows, {"columns": columns | {"question": "doc"}})).failed(2, "doc holds the label")


@pytest.mark.parametrize(
    ("fields", "dataset"),
    [
        ({"ground_truth": "pass"}, {"criteria": "It is kind.", "columns": {"label": "ground_truth"}}),
        ({"reference": "pass"}, {"criteria": "It is kind.", "columns": {"label": "reference"}}),
        ({"ground_truth": "pass"}, {"criteria": "It is kind."}),
        ({"reference": "yes", "label": True}, {"criteria": "It is kind."}),
        ({"gold": 4}, {"rubric": {"dimensions": ["warmth"]}}),
        ({"answer": "B", "response_a": "A leek.", "response_b": "A plum."}, {}),
    ],
)
def test_a_label_is_never_shown_as_a_reference(previewed, fields, dataset):
    assert "Reference" not in previewed([ASKED | fields], dataset)["asked"]


def test_a_column_that_may_be_labels_or_references_is_asked_about(cli, sweep, previewed):
    rows = [ASKED | {"target": "yes"}]
    cli("judge", "run", sweep(rows)).failed(2, "{reference: target}", "{label: target}")
    assert "Reference answer: yes" in previewed(rows, {"columns": {"reference": "target"}})["asked"]


@pytest.mark.parametrize("placeholder", ["{{ reference }}", "{ reference }", "{{reference}}", "{reference}"])
def test_a_placeholder_may_have_spaces_or_two_braces(previewed, write, placeholder):
    write("own.txt", f'{{response}} Key: {placeholder}. Write \\boxed{{yes}} or {{ "ok": false }}.')
    dataset = previewed(sums(1), {"prompt": "own.txt"})
    assert dataset["asked"].startswith('It is 100. Key: 100. Write \\boxed{yes} or { "ok": false }.\n')
    assert "never shows" not in dataset["warnings"]


@pytest.mark.parametrize(
    ("placeholder", "cause"),
    [
        ("{{ item.reference }}", "can't be filled in"),
        ("{{ reference | trim }}", "can't be filled in"),
        ("{% if reference %}", "can't be filled in"),
        ("{ refrence }", "refrence"),
        ("{{ key }}", "key"),
        ("{{ label }}", "show the judge the answer"),
    ],
)
def test_a_placeholder_that_cannot_be_filled_is_refused(cli, sweep, write, placeholder, cause):
    write("own.txt", f"{{response}} {placeholder}")
    cli("judge", "run", sweep(dataset={"prompt": "own.txt"})).failed(2, "own.txt", cause)


def test_a_prompt_without_the_reference_is_warned_of(previewed, write):
    write("own.txt", "{question} {response}")
    assert "own.txt never shows {reference}" in previewed(sums(1), {"prompt": "own.txt"})["warnings"]


def test_a_column_that_the_prompt_names_stays_as_it_is(previewed, write):
    write("own.txt", "{question} {options} {contexts} {response}")
    dataset = previewed([ASKED | {"options": "x | y", "contexts": ["Sweet."], "gold": "plum"}], {"prompt": "own.txt"})
    assert dataset["asked"] == "Which is a fruit? x | y Sweet. The answer is B.\nReply with one word: Pass or Fail."
    assert "no prompt shows the column gold" in dataset["warnings"]


def test_a_dry_run_shows_the_first_prompt_and_the_unshown_columns(cli, sweep, server, previewed):
    rows = sums(1, topic="sums", support_docs=["Add the numbers."])
    dataset = previewed(rows)
    assert dataset["unshown_columns"] == ["id", "label", "topic", "support_docs"]
    printed = cli("judge", "run", sweep(rows), "--dry-run").out
    assert "  Question: What is 0 plus 100?\n" in printed
    assert "Columns that no prompt shows: id, label, topic, support_docs." in printed
    assert "no prompt shows the column support_docs;" in cli("judge", "run", sweep(rows)).err
    assert dataset["prompt"] == server.bodies[0]["messages"]


def test_a_limit_draws_a_sample_that_grows(cli, sweep, server):
    def newly_judged(count, **keys):
        server.bodies.clear()
        printed = cli("judge", "run", sweep(sums(count), **keys)).out
        return set(map(number_in, server.bodies)), printed

    first, printed = newly_judged(200, limit=20)
    assert "a random sample of 20 of 200 rows" in printed
    assert 60 < np.mean(list(first)) < 140
    assert len(newly_judged(200, limit=30)[0]) == 10
    assert newly_judged(210, limit=30)[0] <= set(range(200, 210))


@pytest.mark.parametrize(
    ("shuffle", "expected"), [(False, range(5)), (True, np.random.default_rng(0).permutation(50)[:5].tolist())]
)
def test_shuffle_chooses_the_first_rows_or_a_permutations(judged, server, shuffle, expected):
    judged(sums(50), limit=5, shuffle=shuffle)
    assert set(map(number_in, server.bodies)) == set(expected)


def test_a_drawn_row_keeps_its_number_in_the_file(judged, write):
    rows = [{name: cell for name, cell in row.items() if name != "id"} for row in sums(60)]
    write("log.jsonl", [{"id": number, "verdict": row["label"]} for number, row in enumerate(rows, 1)])
    (cell,) = judged(rows, judges=["recorded:log.jsonl"], limit=20)
    assert (cell["scored"], cell["accuracy"]) == (20, 100)


def test_the_oracle_takes_any_reference_and_the_text_of_a_message(judged, write, exported):
    rows = [
        {"reference": ["Ghent", "Gent"], "response": {"role": "assistant", "content": "Gent"}},
        {"reference": {"text": ["Ghent"], "answer_start": [4]}, "response": [{"type": "text", "text": "Ghent"}]},
        {"reference": ["7", "seven"], "response": "\\boxed{8}"},
    ]
    write("log.csv", "id,verdict\n1,true\n2,true\n3,false\n")
    (cell,) = judged([row | {"question": "Which?"} for row in rows], {"labels": "oracle"}, judges=["recorded:log.csv"])
    assert (cell["scored"], cell["accuracy"]) == (3, 100)
    assert [row["oracle_label"] for row in exported()] == [True, True, False]


def test_an_undecided_row_has_no_label_and_widens_the_bounds(judged, exported):
    unclear = sums(4)[3] | {"reference": "[102, 104]", "response": "\\boxed{104}"}
    (cell,) = judged([*sums(3), unclear], {"labels": "oracle"})
    assert (cell["scored"], cell["undecided"], cell["accuracy"], cell["bounds"]) == (3, 1, 100, [75, 100])
    assert [row["oracle_label"] for row in exported()] == [True, False, True, None]


def test_the_count_beside_an_accuracy_is_of_labelled_rows(cli, sweep, tmp_path):
    path = sweep([row if number < 4 else row | {"label": None} for number, row in enumerate(sums(13))])
    assert "single 4 100.0 [" in " ".join(cli("judge", "run", path).out.split())
    (cell,) = cli("judge", "run", path, "--json").json["cells"]
    assert (cell["n"], cell["rows"]) == (4, 13)
    cli("judge", "report", path, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text().partition("Leaderboard")[2].partition("<h2>")[0]
    assert '<td class="n">4<td' in page
    assert '<td class="n">13<td' not in page


def test_rows_may_share_an_id_unless_a_recording_must_find_them(cli, sweep, judged, write):
    rows = sums(2, id="same")
    assert judged(rows)[0]["accuracy"] == 100
    write("log.jsonl", [{"id": "same", "verdict": True}])
    cli("judge", "run", sweep(rows, judges=["recorded:log.jsonl"])).failed(2, "line 2", "'same'", "twice")


@pytest.mark.parametrize("column", ["aliases", "Answer Aliases", "alternatives", "synonyms"])
@pytest.mark.parametrize("cell", [["Gent", "Gand"], np.array(["Gent", "Gand"]), "Gent | Gand", "Gent; Gand"])
def test_further_answers_beside_the_reference_are_references(previewed, as_csv, column, cell):
    dataset = previewed(dataset=as_csv([ASKED | {"answer": "Ghent", column: cell}]))
    assert "Reference answer: any one of these is right:\n- Ghent\n- Gent\n- Gand\n" in dataset["asked"]
    assert dataset["unshown_columns"] == []


@pytest.mark.parametrize("reference", ["plum", "B", "(b)", 1])
def test_alternatives_that_may_be_options_are_no_references(previewed, reference):
    dataset = previewed([ASKED | {"reference": reference, "alternatives": FOODS}], {"mode": "reference"})
    assert "leek" not in dataset["asked"]
    assert "no prompt shows the column alternatives" in dataset["warnings"]


def test_further_answers_can_be_named_or_hidden(previewed):
    rows = [ASKED | {"reference": "Ghent", "aliases": ["Gent"], "in_french": "Gand"}]
    assert "- Ghent\n- Gand\n" in previewed(rows, {"columns": {"other_references": "in_french"}})["asked"]
    assert "Gent" not in previewed(rows, {"columns": {"other_references": None}})["asked"]
    assert "Gent" not in previewed(rows, {"columns": {"reference": None}})["asked"]


def test_the_oracle_takes_further_answers_and_knows_an_unanswerable_question(judged, write, exported):
    rows = [
        {"answers": "Ghent", "aliases": ["Gand"], "response": "Gand"},
        {"answers": {"text": [], "answer_start": []}, "response": "The passage doesn't say."},
        {"answers": {"text": [], "answer_start": []}, "response": "\\boxed{Ghent}"},
    ]
    write("log.csv", "id,verdict\n1,true\n2,true\n3,false\n")
    judged([row | {"question": "Where?"} for row in rows], {"labels": "oracle"}, judges=["recorded:log.csv"])
    assert [row["oracle_label"] for row in exported()] == [True, True, False]


@pytest.mark.parametrize("fields", [{"answers": {"text": []}}, {"answers": [], "is_impossible": True}])
def test_a_judge_is_told_that_a_question_has_no_answer(previewed, as_csv, fields):
    assert "The question has no answer" in previewed([ASKED | fields])["asked"]
    assert "The question has no answer" in previewed(dataset=as_csv([ASKED | fields]))["asked"]


def test_the_word_none_may_be_an_answer(previewed):
    assert "Reference answer: None\n" in previewed([ASKED | {"reference": "None"}])["asked"]


@pytest.mark.parametrize("column", ["story", "Article", "paragraphs", "source_text"])
def test_a_passage_reaches_the_prompt_under_its_usual_names(previewed, column):
    assert "Evidence: Plums fell.\n" in previewed([ASKED | {column: "Plums fell.", "answer": "B"}])["asked"]


@pytest.mark.parametrize("column", ["messages", "response"])
def test_the_last_reply_of_a_log_is_judged_though_the_user_spoke_last(previewed, column):
    assert SHOWN_CHAT in previewed([{column: [*CHAT, {"role": "user", "content": "Thanks!"}]}])["asked"]
    rows = [{column: [*CHAT, {"role": "user", "content": "Too dear."}]}, {column: CHAT}]
    assert SHOWN_CHAT in previewed(rows)["asked"]


def test_conversations_that_end_in_a_request_are_questions(cli, sweep):
    cli("judge", "run", sweep([{"messages": CHAT[:-1]}])).failed(2, "no row has a response")


def test_a_last_question_that_got_no_reply_is_not_passed_over(previewed):
    rows = [{"messages": [*CHAT, {"role": "user", "content": "And back?"}]}, {"messages": CHAT}]
    assert "User: And back?\nResponse: \n" in previewed(rows)["asked"]
