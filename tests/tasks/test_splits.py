import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.tasks.splits import file_split, random_split
from ontotail.tasks.summary import Summary

IDS = pd.Index([f"P{n:03}" for n in range(200)])
FILE = "id,split\nP002,Test\nP000,train\nP001,validation\n"


def test_a_random_split_depends_on_the_seed_and_not_on_order():
    split = random_split(IDS, 0, 0.1, 0.1)
    assert split.value_counts().to_dict() == {"train": 160, "valid": 20, "test": 20}
    assert random_split(IDS[::-1], 0, 0.1, 0.1).to_dict() == split.to_dict()
    assert random_split(IDS, 1, 0.1, 0.1).to_dict() != split.to_dict()


def test_too_few_instances():
    with pytest.raises(OntotailError, match="too few"):
        random_split(IDS[:4], 0, 0.1, 0.1)


def test_a_split_file_is_followed_and_the_rest_counted(write):
    summary = Summary()
    split = file_split(IDS, write(FILE + "P000,train\nother,test\n"), summary)
    assert list(split.items()) == [("P000", "train"), ("P001", "valid"), ("P002", "test")]
    assert [row[3] for row in summary.rows] == [5, 1, 1, 197]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILE + "P000,test\n", "line 5: P000 is already in another split"),
        (FILE + "P003,tset\n", "line 5: 'tset' is not train, valid or test"),
        (FILE.replace("validation", "train"), "no annotated instance in valid"),
        (FILE.replace("P0", "Q0"), "shares no ids"),
    ],
    ids=range(4),
)
def test_faults_in_a_split_file(write, content, message):
    with pytest.raises(OntotailError, match=message):
        file_split(IDS, write(content), Summary())
