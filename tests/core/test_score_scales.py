import pytest

from precog.core.errors import InputError
from precog.core.parsing.score_scales import check_percentages, fractions_among, given_score, read_percentage


@pytest.mark.parametrize(
    ("written", "points"), [(78, 78), ("78", 78), (0, 0), ("0.0", 0), ("0.5%", 0.5), ("0,5 ％", 0.5), (1.5, 1.5)]
)
def test_a_percentage_is_read_as_written(written, points):
    assert read_percentage(written, "here") == points


@pytest.mark.parametrize(("written", "advice"), [(0.91, "write 91, or 0.91%"), ("1", "write 100, or 1%")])
def test_a_possible_fraction_is_refused_with_both_ways_to_write_it(written, advice):
    with pytest.raises(InputError, match=f"^here: .*{advice}"):
        read_percentage(written, "here")


@pytest.mark.parametrize("written", [-1, 101, "high", float("nan"), True])
def test_what_is_no_percentage_is_refused(written):
    with pytest.raises(InputError, match=r"^here"):
        read_percentage(written, "here")


def test_a_fraction_is_found_among_percentages():
    scores = [given_score(78, "first"), given_score(0.64, "second"), given_score(0, "third")]
    assert [score.place for score in fractions_among(scores)] == ["second"]
    with pytest.raises(InputError, match=r"^second: "):
        check_percentages(scores)
