from support import lab

from precog import doctor as checkup


def findings(outcome):
    return {finding["subject"]: finding for finding in outcome.json["findings"]}


def test_it_creates_nothing_and_shows_no_key(cli, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    found = findings(outcome := cli("doctor", "--json"))
    assert found["store.sqlite"]["state"] == "absent" and found["fit"]["detail"] == "the shipped one"
    assert "OPENAI_API_KEY is set" in outcome.out and "sk-secret" not in outcome.out and not home.exists()
    assert "Would run" in cli("doctor").out


def test_it_counts_what_is_stored_and_notices_a_stale_fit(cli, write, judged):
    judged()
    cli("corpus", "import", write("lab.jsonl", lab.results()))
    found = findings(cli("doctor", "--json"))
    assert (
        "240 imported records" in found["store.sqlite"]["detail"] and "10 replies" in found["replies.sqlite"]["detail"]
    )
    assert "precog fit" in found["fit"]["detail"] and found["embedder"]["state"] == "ok"


def test_a_missing_extra_comes_with_its_command(cli, monkeypatch):
    monkeypatch.setitem(checkup._EXTRAS, "ray", ("--ray", "not-installed"))
    assert "pip install '.[ray]'" in findings(cli("doctor", "--json"))["[ray]"]["detail"]
