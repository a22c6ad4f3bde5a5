import shutil
from importlib import metadata

from support import lab
from support.commands import ROOT


def findings(outcome):
    return {finding["subject"]: finding for finding in outcome.json["findings"]}


def test_it_creates_nothing_and_shows_no_key(cli, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    outcome = cli("doctor", "--json")
    found = findings(outcome)
    assert found["store.sqlite"]["state"] == "absent"
    assert found["fit"]["detail"] == "the shipped one"
    assert "OPENAI_API_KEY is set" in outcome.out
    assert "sk-secret" not in outcome.out
    assert not home.exists()
    assert "Would run" in cli("doctor").out


def test_it_counts_what_is_stored_and_notices_a_stale_fit(cli, write, judged):
    judged()
    cli("corpus", "import", write("lab.jsonl", lab.results()))
    found = findings(cli("doctor", "--json"))
    assert "240 imported records" in found["store.sqlite"]["detail"]
    assert "10 replies" in found["replies.sqlite"]["detail"]
    assert "precog fit" in found["fit"]["detail"]
    assert found["embedder"]["state"] == "ok"


def test_it_leaves_a_released_store_as_it_is(cli, home):
    sample = ROOT / "tests" / "stored" / "store-3-settled"
    shutil.copytree(sample, home)
    assert findings(cli("doctor", "--json"))["store.sqlite"]["detail"].startswith("version 3, 1 forecasts")
    assert (home / "store.sqlite").read_bytes() == (sample / "store.sqlite").read_bytes()


def test_a_missing_extra_comes_with_its_command(cli, monkeypatch):
    installed_version = metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: installed_version("absent-package" if name == "ray" else name)
    )
    assert "pip install '.[ray]'" in findings(cli("doctor", "--json"))["[ray]"]["detail"]
