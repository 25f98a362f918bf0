import pandas as pd
import pytest

from ontotail.errors import InputError
from ontotail.formats.files import replacing
from ontotail.formats.reader import read_table
from ontotail.formats.tables import read_tsv, write_tsv

COLUMNS = {"id": ("proteinid",), "split": ()}


@pytest.mark.parametrize(
    "content",
    [
        "id\tsplit\n007\ttrain\nNA\ttest\n",
        '\ufeff"Protein ID";"SPLIT"\r\n"007";"train"\r\n;\r\n\r\nNA;test',
        "My split, by id\n\nnote,split,id\n1, train, 007\n# note\nnote,split,id\n2,test,NA,,\n",
        "id    split\n007   train \nNA    test\n",
    ],
    ids=range(4),
)
def test_users_tables_read_as_the_clean_one(write, content):
    table = read_table(write(content), COLUMNS)
    assert table.to_numpy().tolist() == [["007", "train"], ["NA", "test"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,train\n", "needs a header line that names the columns id and split"),
        ("id,split\na,train\nb,c,test\n", "line 3: has 3 cells"),
        ('id,split\n"a,train\nb,test\n', "line 2: a quotation mark"),
        ("id,protein id,split\n", "the columns 'id', 'protein id' could each be the id"),
    ],
    ids=range(4),
)
def test_ambiguous_tables(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write(content), COLUMNS)


@pytest.mark.parametrize("name", ["t.tsv", "t.tsv.gz"])
def test_text_stays_text_and_reads_back(tmp_path, name):
    ids = ["=1+1", "'=1", "@x", "-", "007", "NA", "'quoted", 'a"\tb']
    write_tsv(tmp_path / name, pd.DataFrame({"id": ids, "value": -1.5}))
    written = pd.read_csv(tmp_path / name, sep="\t", keep_default_na=False)
    assert not written["id"].str.match(r"[=+\-@]").any()
    assert read_tsv(tmp_path / name).to_dict("list") == {"id": ids, "value": [-1.5] * len(ids)}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write):
    path = write("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as scratch:
        scratch.write_text("half")
        _ = 1 / 0
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
