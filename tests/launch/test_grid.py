"""The rounds of successive halving, and the ranking between them."""

import pytest

from ontotail.cli.main import step
from ontotail.formats.files import read_json, write_json
from ontotail.formats.tables import read_tsv
from ontotail.launch.config import resolve
from ontotail.launch.grid import rounds, trials


def test_the_grid_has_the_papers_combinations():
    assert [len(trials(resolve({}), model)) for model in ("flat", "chmcnn")] == [225, 75]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [(225, 12), (75, 34), (25, 100)]),
        ({"grid": {"method": "full"}}, [(225, 100)]),
        ({"train": {"max_epochs": 30}}, [(225, 10), (75, 30)]),
        ({"grid": {"filters": 8, "hidden": 8, "keep_probability": 1}}, [(5, 100)]),
    ],
)
def test_rounds(settings, expected):
    assert rounds(resolve(settings), "flat") == expected


def test_a_trial_is_ranked_by_the_last_round_that_it_reached(tmp_path):
    outcomes = [  # hidden, max_epochs, validation loss
        *[(1, 12, 5.0), (2, 12, 4.0), (3, 12, 3.0), (4, 12, 6.0), (5, 12, None)],
        *[(3, 34, None), (2, 34, 3.5), (1, 34, 2.0)],
    ]
    files = [str(tmp_path / f"{number}.json") for number in range(len(outcomes))]
    for number, (hidden, epochs, loss) in enumerate(outcomes):
        outcome = {"valid_loss": loss} if loss else {"failure": "diverged"}
        settings = {"hidden": hidden, "max_epochs": 34} | ({"pause_at": 12} if epochs < 34 else {})
        if loss and epochs < 34:
            (tmp_path / f"{number}.paused").write_text(f"weights of {hidden}")
        write_json(tmp_path / f"{number}.json", {"settings": settings, **outcome})

    choose = ["choose", "--axes", "hidden", "--trials"]
    checkpoints = [tmp_path / "next" / f"{place}.checkpoint" for place in (1, 2)]
    outputs = ["--places", tmp_path / "after", "--checkpoints", *checkpoints]
    assert step([*choose, *files[:5], *map(str, outputs)]) == 0
    assert [path.read_text() for path in checkpoints] == ["weights of 3", "weights of 2"]
    assert not list(tmp_path.glob("*.paused"))
    places = [read_json(tmp_path / "after" / f"{place}.json")["hidden"] for place in range(1, 6)]
    assert places == [3, 2, 1, 4, 5]

    ranking, chosen = tmp_path / "ranking.tsv", tmp_path / "chosen.json"
    assert step([*choose, *files, "--ranking", str(ranking), "--chosen", str(chosen)]) == 0
    assert read_tsv(ranking)["hidden"].tolist() == [1, 2, 4, 3, 5]
    assert read_json(chosen) == {"hidden": 1}
