import csv
from html.parser import HTMLParser

import pyarrow.parquet
from support.server import sums, truthful

HOSTILE = '<script>alert(1)</script><img src="x" onerror="alert(1)">{{ 7 * 191 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = set()
        self.attributes = []
        self.text = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_users_text_stays_text(cli, server, judged, tmp_path):
    server.script = lambda body: f"{truthful(body)}\n{HOSTILE}"
    items = [item | {"id": item["id"] + HOSTILE} for item in sums(4, domain=HOSTILE, response=HOSTILE)]
    judged(items, {"name": HOSTILE}, {"name": HOSTILE}, budgets=[10, 99], strategies=["single", {"persona": "strict"}])
    calls = len(server.bodies)
    result = cli("judge", "report", tmp_path / "sweep.yaml", "-o", tmp_path / "a.html", "--json")
    page = Page(tmp_path / "a.html")
    assert len(server.bodies) == calls
    assert result.json["mae"] is not None
    assert not page.tags & {"script", "img", "link"}
    assert "svg" in page.tags
    assert HOSTILE in page.text
    assert "1337" not in page.text
    assert "No judge was" not in page.text
    assert "No persona was" not in page.text
    assert "No data set has" not in page.text
    links, anchors = ({value for name, value in page.attributes if name == kind} for kind in ("href", "id"))
    assert links == {f"#{anchor}" for anchor in anchors}
    assert len(links) == 4


def test_exports_keep_the_users_columns_and_hold_no_formula(cli, server, judged, write, tmp_path):
    write("own.csv", 'ID,Question,Reference,Response,Verdict,Delta\n007,What is 0 plus 100?,100,"=1+1",mine,-2.5\n')
    server.script = lambda body: "@SUM(A1)\nVerdict: Correct"
    judged(dataset={"path": "own.csv"})
    for name in ("out.csv", "out.parquet"):
        cli("judge", "report", tmp_path / "sweep.yaml", "-o", tmp_path / "a.html", "--export", tmp_path / name)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row[name] for name in ("ID", "Response", "Verdict", "Delta")] == ["007", "'=1+1", "mine", "-2.5"]
    assert row["judge_verdict"] == "correct"
    assert row["reason"].startswith("'@SUM")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()[0]["Response"] == "=1+1"


def test_several_cells_share_a_row(judged, exported):
    judged(sums(2), judge={"name": "j"}, budgets=[10, 99])
    assert [(row["verdict (j, 10, single)"], row["verdict (j, 99, single)"]) for row in exported()] == [
        ("correct", "correct"),
        ("incorrect", "incorrect"),
    ]


def test_a_report_needs_a_run_and_spares_its_inputs(cli, sweep, tmp_path):
    arguments = ["judge", "report", sweep(), "-o", tmp_path / "a.html"]
    cli(*arguments).failed(2, "precog judge run")
    items = (tmp_path / "items.jsonl").read_bytes()
    cli(*arguments, "--export", tmp_path / "items.jsonl").failed(2, "the sweep reads this file")
    assert (tmp_path / "items.jsonl").read_bytes() == items
    cli(*arguments, "--export", tmp_path / "rows.ods").failed(2, ".csv")
