import csv
import io
import random

import pandas as pd
import pytest

from ontotail.errors import InputError
from ontotail.formats import delimited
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


def saved(rng, rows):
    """The rows as some program might save them."""
    separator = rng.choice(["\t", ",", ";"])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    index, ending = rng.choice(["", "pandas", "R"]), rng.choice(["", "rows", "all"])
    header = [""] * (index == "pandas") + ["id", "note", "split"]
    text = io.StringIO()
    text.write(rng.choice(["", "My table\n\n", "# made by me, today\n"]))
    lines = []
    for number, cells in enumerate([header, *rows]):
        if number and rng.random() < 0.03:
            text.write(rng.choice(["\n", '# a "note\n', separator * 2 + "\n"]))
        lines.append(text.getvalue().count("\n") + 1)
        end = separator * (ending == "all" or (ending == "rows" and number > 0))
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\r\n").writerow(
            [number] * bool(index and number) + cells
        )
        text.seek(text.tell() - 2)
        text.write(end + "\r\n")
    return text.getvalue(), lines[1:]


@pytest.mark.parametrize("seed", range(60))
def test_rows_are_conserved_however_they_were_saved(write, monkeypatch, seed):
    """Small blocks make rows meet their edges, and send each through Arrow or through `csv`."""
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "BLOCK", rng.choice([20, 300, 10**6]))
    notes = ["", "NA", "#N/A", "-", "x y", "é", "1,5", "a;b", '5" end', '"q"', "a\nb", "007"]
    notes = rng.sample(notes, rng.randint(1, len(notes)))
    rows = [[f"#{n}" if n % 7 == 6 else f"S{n}", rng.choice(notes), "train"] for n in range(40)]
    text, lines = saved(rng, rows)
    table = read_table(write(text), {"id": (), "note": (), "split": ()})
    assert (table.to_numpy().tolist(), table.index.tolist()) == (rows, lines)


@pytest.mark.parametrize("block", [20, 10**6])
@pytest.mark.parametrize("marks", [[3], [299], [3, 250], [250, 251]])
def test_a_stray_quotation_mark_swallows_no_row(write, monkeypatch, block, marks):
    monkeypatch.setattr(delimited, "BLOCK", block)
    cells = ["train"] * 300
    for row, cell in zip(marks, ['"train', 'train"'], strict=False):
        cells[row] = cell
    text = "id,split\n" + "".join(f"S{n},{cell}\n" for n, cell in enumerate(cells))
    with pytest.raises(InputError, match=f"line {marks[0] + 2}: a quotation mark is out of place"):
        read_table(write(text), COLUMNS)
    assert read_table(write(text.replace(",", "\t")), COLUMNS)["split"].tolist() == cells
