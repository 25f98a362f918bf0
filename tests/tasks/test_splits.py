import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ontotail.errors import OntotailError
from ontotail.tasks.splits import file_split, grouped_split, random_split, temporal_split
from ontotail.tasks.summary import Summary

IDS = pd.Index([f"P{n:03}" for n in range(200)])
FILE = "id,split\nP002,Test\nP000,train\nP001,validation\n"


def test_a_random_split_depends_on_the_seed_and_not_on_order():
    split = random_split(IDS, 0, 0.1, 0.1)
    assert split.value_counts().to_dict() == {"train": 160, "valid": 20, "test": 20}
    assert random_split(IDS[::-1], 0, 0.1, 0.1).to_dict() == split.to_dict()
    assert random_split(IDS, 1, 0.1, 0.1).to_dict() != split.to_dict()


@pytest.mark.parametrize("seed", range(5))
def test_no_link_crosses_a_grouped_split(seed):
    ends = np.random.default_rng(seed).integers(len(IDS), size=(2, 110))
    links = sparse.csr_array((np.ones(110), ends), shape=(len(IDS),) * 2)
    split = grouped_split(IDS, links, seed, 0.1, 0.1)
    assert (split.to_numpy()[ends[0]] == split.to_numpy()[ends[1]]).all()
    assert split.value_counts().to_dict() == {"train": 160, "valid": 20, "test": 20}


def test_one_group_cannot_be_split():
    with pytest.raises(OntotailError, match="too large for the held-out sets"):
        grouped_split(IDS, sparse.eye_array(len(IDS), k=1, format="csr"), 0, 0.1, 0.1)


def test_a_temporal_split_holds_out_the_later_instances():
    later = pd.Series(np.arange(len(IDS)) % 5 == 0, IDS)
    split = temporal_split(later, 0, 0.1, 0.3)
    assert (split != "train").equals(later)
    assert split.value_counts().to_dict() == {"train": 160, "valid": 10, "test": 30}


def test_too_few_instances():
    with pytest.raises(OntotailError, match="too few"):
        random_split(IDS[:4], 0, 0.1, 0.1)


def test_a_split_file_is_followed_and_the_rest_counted(write):
    summary = Summary()
    split = file_split(IDS, write(FILE + "P000,train\nother,test\n"), summary)
    assert list(split.items()) == [("P000", "train"), ("P001", "valid"), ("P002", "test")]
    assert [row[3] for row in summary.rows] == [5, 1, 1, 3, 197]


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
