import gzip

import pytest
from goatools.anno.gaf_reader import GafReader

from ontotail.errors import InputError
from ontotail.formats.gaf import is_gaf, read_gaf
from ontotail.launch.paths import WORKFLOW
from support.simulated import gaf_row, term

ROW = gaf_row("P1", term(1))


def test_rows_equal_those_of_goatools(write):
    path = WORKFLOW / "example" / "annotations.gaf.gz"
    oracle = GafReader(str(write(gzip.decompress(path.read_bytes()), "plain.gaf")), prt=None)
    expected = [[row.DB_ID, row.GO_ID, row.Evidence_Code] for row in oracle.associations]
    assert len(expected) > 10_000
    assert read_gaf(path)[["protein", "term", "evidence"]].to_numpy().tolist() == expected


@pytest.mark.parametrize(
    "content",
    [
        ROW,
        "!gaf-version: 2.2\n\n" + ROW + "\n" + "\t" * 16 + "\n",
        ROW.rstrip(),
        ROW.replace("\t\n", "\r\n"),
        ROW.replace("taxon:", ""),
    ],
    ids=range(5),
)
def test_layouts(write, content):
    path = write(content)
    assert is_gaf(path)
    rows = read_gaf(path)[["protein", "term", "evidence", "taxon"]]
    assert rows.to_numpy().tolist() == [["P1", term(1), "IDA", "4932"]]


def test_a_cut_row_is_refused(write):
    with pytest.raises(InputError, match="line 2: has 5 tab-separated columns"):
        read_gaf(write(ROW + ROW[:25]))
