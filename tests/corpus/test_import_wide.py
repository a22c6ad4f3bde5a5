"""Tables with a column for each benchmark or model, and headers that say more than which field they hold."""

import io

from precog.corpus.importers import rereading, store


def imported(cli, write, text, *flags):
    return cli("corpus", "import", write("table.csv", text), "--json", *flags).json


def own(cli, *fields):
    return sorted(tuple(line[field] for field in fields) for line in cli("corpus", "export", "--own-only").lines)


def test_a_column_for_each_benchmark(cli, write):
    text = (
        "Rank,Model,Org,Params (B),MMLU (5-shot),DROP F1,tickets,Arena,Average\n"
        "1,Lab-7B,Lab,7,61.5,48,90,1180,66.5\n"
        "2,Lab-1B,Lab,1.1,33,-,71,1020,52\n"
    )
    report = imported(cli, write, text)
    assert own(cli, "model", "name", "metric", "score", "shots") == [
        ("Lab-1B", "MMLU", "score", 33, 5),
        ("Lab-1B", "tickets", "score", 71, None),
        ("Lab-7B", "DROP", "F1", 48, None),
        ("Lab-7B", "MMLU", "score", 61.5, 5),
        ("Lab-7B", "tickets", "score", 90, None),
    ]
    assert report["left_out"] == {"a column that holds no task's scores": 6, "no 0-100 form": 2, "no score": 1}
    assert report["tasks_without_card"] == ["tickets"]


def test_a_column_for_each_model(cli, write):
    imported(cli, write, "Benchmark,shots,gpt-4o,Lab-7B\nGSM8K,8,0.5,0.25\nAverage,,0.5,0.25\n")
    assert own(cli, "model", "name", "score", "shots") == [("GPT-4o", "GSM8K", 50, 8), ("Lab-7B", "GSM8K", 25, 8)]


def test_a_data_frames_index_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b",hle,GSM8K\nLab-7B,4,70\n")))
    cli("corpus", "import", "-")
    assert own(cli, "model", "family", "score") == [("Lab-7B", "gsm8k", 70), ("Lab-7B", "hle", 4)]


def test_doubtful_scales_are_left_out_of_a_wide_table(cli, write):
    report = imported(cli, write, "model,MMLU,GSM8K,MT-Bench,HLE (%)\nLab-7B,61.5,0.7,8.1,0.9\n")
    assert own(cli, "name", "score") == [("HLE", 0.9), ("MMLU", 61.5)]
    assert sum(report["left_out"].values()) == 2


def test_a_slip_in_a_wide_table_is_refused_with_its_place(cli, write):
    result = cli("corpus", "import", write("table.csv", "model,MMLU\nA,61\nB,615\nC,40\n"))
    assert result.status == 2
    assert "line 3, 'MMLU'" in result.err


def test_columns_of_metrics_are_not_taken_for_tasks(cli, write):
    result = cli("corpus", "import", write("table.csv", "model,precision,recall\nLab-7B,61,40\n"))
    assert result.status == 2
    assert "no column named score" in result.err


def test_the_header_of_the_scores_names_their_metric_and_direction(cli, write):
    imported(cli, write, "task,model,error_rate,n-shot\ncalls,Lab-7B,12,3\n", "--column", "score=error_rate")
    assert own(cli, "metric", "lower_is_better", "shots") == [("error_rate", True, 3)]


def test_importing_again_corrects_a_lost_metric_and_lost_shots(cli, write, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(store, "READER_VERSION", rereading.READER_VERSION - 1)
        imported(cli, write, "task,model,score\ncalls,Lab-7B,12\n")
    report = imported(cli, write, "task,model,wer,n-shot\ncalls,Lab-7B,12,3\n", "--column", "score=wer")
    assert report["corrected"] == 1
    assert own(cli, "metric", "shots") == [("wer", 3)]


def test_an_unread_column_that_tells_rows_apart_is_pointed_out(cli, write):
    report = imported(cli, write, "task,model,score,examples,n\ncalls,Lab-7B,40,0,99\ncalls,Lab-7B,60,5,99\n")
    (warning,) = report["warnings"]
    assert "('examples')" in warning
