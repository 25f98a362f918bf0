"""Annotation files as other tools export them. The files under inputs/ are made up."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.formats.cafa import read_predictions
from ontotail.formats.identifiers import match_ids
from ontotail.formats.ontologies import read_ontology
from ontotail.tasks.annotation_rows import RowFilter
from ontotail.tasks.splits import file_split
from ontotail.tasks.summary import Summary
from support.simulated import gaf_row

INPUTS = Path(__file__).parent / "inputs"
GO = INPUTS / "go.obo"
A, B, C = "GO:0005515", "GO:0005634", "GO:0006412"
PAIRS = [f"P1 {A}", f"P1 {B}", f"P2 {C}"]
LONG = pd.DataFrame([pair.split() for pair in PAIRS], columns=["gene", "go"])


@pytest.fixture(scope="module")
def go():
    return read_ontology(GO)


@pytest.fixture
def pairs(go, write):
    def read(content, ids=("P1", "P2", "P3"), summary=None, **settings):
        path = content if isinstance(content, Path) else write(content)
        check = RowFilter(GO, *go, ["IDA", "EXP"], summary or Summary(), **settings)
        rows = check.counted(check.usable(path, Path("in.fa"), pd.Index(ids), "rows"), "rows")
        return sorted(rows["id"] + " " + rows["label"])

    return read


def files(*folders):
    return pytest.mark.parametrize(
        "path", sorted(x for name in folders for x in INPUTS.glob(name)), ids=lambda x: x.name
    )


def workbook(*frames, **options):
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        for number, frame in enumerate(frames):
            frame.to_excel(writer, sheet_name=f"s{number}", **options)
    return content.getvalue()


@files("annotation-headers/*", "headerless-annotations/*", "terms-with-text/*")
def test_exports(pairs, path):
    assert pairs(path) == PAIRS


@files("evidence-column-ignored/*", "format-misnamed/a.gpad")
def test_evidence_under_any_header(pairs, path):
    assert pairs(path) == PAIRS[:1]


INTERPRO = "\tmd5\t17\tPfam\tPF1\tdomain\t1\t15\t1.0E-9\tT\t01-01-2024"
SAME = {
    "write.table": f'"gene" "go"\n"1" "P1" "{A}"\n"2" "P1" "{B}"\n"3" "P2" "{C}"\n',
    "write.table, escaped": f'"id" "x" "go"\n"1" "P1" "a \\"b\\" c" "{A};{B}"\n"2" "P2" NA "{C}"',
    "write.csv": f'"","x","y"\n"1","P1","{A}"\n"2","P1","{B}"\n"3","P2","{C}"\n"4","P3",NA\n',
    "pandas": LONG.to_csv(),
    "pandas, no header": LONG.to_csv(header=False),
    "savetxt": f"# protein term\nP1 {A}\nP1 {B}\nP2 {C}\n",
    "any number of terms": f"P3\nP1\t{A}\t{B}\nP2\t{C}\n",
    "any number, with commas": f"id,terms\nP2,{C}\nP1,{A},{B}\n",
    "any number, with spaces": f"P2 {C}\nP1 {A} {B}\n",
    "two in every row": f"id,term\nP1,{A},{B}\nP2,{C},{C}\n",
    "numbered columns": f"id,go1,go2\nP1,{A},{B}\nP2,{C},\n",
    "a quotation mark": f'id\tname\tgo\nP1\t"5 end\t{A}\nP1\t3" end\t{B}\nP2\t"x" y\t{C}\n',
    "two quotation marks": f'id\tgo\tname\nP1\t{A}\t"5\nP1\t{B}\tx\nP2\t{C}\t3"\n',
    "a cell of two lines": f'id,note,go\nP1,"one\ntwo",{A}\nP1,,{B}\nP2,,{C}\n',
    "terms first": f"term;name;locus\n{A};x;P1\n{B};y;P1\n{C};z;P2\n",
    "UniProt's aspects": "Entry\tEntry Name\tGO (BP)\tGO (CC)\tGO (MF)\tGene Ontology IDs\n"
    f"P1\tA_HUMAN\t\tnucleus [{B}]\tbinding [{A}]\t{A}; {B}\nP2\tB_HUMAN\tx [{C}]\t\t\t{C}\n",
    "QuickGO": "GENE PRODUCT DB\tGENE PRODUCT ID\tSYMBOL\tQUALIFIER\tGO TERM\tECO ID\t"
    "GO EVIDENCE CODE\tREFERENCE\tWITH/FROM\tTAXON ID\n"
    + "".join(
        f"UniProtKB\t{id}\tx\t{how}\t{term}\tECO:0000314\t{code}\tPMID:1\tUniProtKB:P3\t9606\n"
        for id, how, term, code in [
            *((*pair.split()[:1], "enables", pair.split()[1], "IDA") for pair in PAIRS),
            ("P3", "NOT|enables", A, "IDA"),
            ("P3", "enables", B, "IEA"),
        ]
    ),
    "ECO only": LONG.assign(why="ECO:0000314").to_csv(index=False) + f"P3,{A},ECO:0007669\n",
    "NOT, with no header": f"P1\t\t{A}\nP1\t\t{B}\nP2\t\t{C}\nP3\tNOT\t{A}\n",
    "GPAD 2": "!gpad-version: 2.0\n"
    + "".join(
        f"UniProtKB:{id}\t{no}\tRO:0002327\t{term}\tPMID:1\tECO:0000314\t\t\t2020-01-01\tLab\t\t\n"
        for id, term, no in [*((*pair.split(), "") for pair in PAIRS), ("P3", A, "NOT")]
    ),
    "InterProScan, terms late": f"P3{INTERPRO}\n" * 300
    + f"P1{INTERPRO}\tIPR1\tx\t{A}|{B}\nP2{INTERPRO}\tIPR1\tx\t{C}\n",
    "Trinotate": f"#gene_id\tgo\nP1\t{A}^mf^binding`{B}^cc^nucleus\nP2\t{C}^bp^x\nP3\t.\n",
    "PANNZER": "qpid\tontology\tgoid\nP1\tMF\t0005515\nP1\tCC\t0005634\nP2\tBP\t0006412\n",
    "lists from pandas": f"id,go\nP1,\"['{A}', '{B}']\"\nP2,['{C}']\nP3,[]\n",
    "URLs": LONG.replace("GO:", "http://purl.obolibrary.org/obo/GO_", regex=True).to_csv(),
    "versions": f"id,go\nP1.2,{A}\nP1.2,{B}\nUniProtKB:P2,{C}\n",
    "melted": LONG.assign(value=1).to_csv() + f"3,P3,{A},0\n",
    "E-values of 0": LONG.assign(score=[0, 1e-9, 0.5]).to_csv(),
    "gene2go": "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\n"
    + "".join(f"9606\t{pair.replace(' ', chr(9))}\tIDA\t-\tx\n" for pair in PAIRS)
    + f"9606\tP3\t{A}\tIDA\tNOT enables\tx\n",
    "negated": LONG.assign(negated=False).to_csv() + f"3,P3,{A},True\n",
    "matrix": f"id,{A},{B},{C}\nP1,1,1,0\nP2,0,0,1\nP3,0,0,0\n",
    "matrix from R": '"GO.0005515" "GO.0005634" "GO.0006412"\n'
    '"P1" TRUE TRUE FALSE\n"P2" FALSE FALSE TRUE\n',
    "our own calls": LONG.assign(name="x", score=0.5, donor=["P2", "P3", "P3"])
    .rename(columns={"gene": "protein"})
    .to_csv(index=False, sep="\t"),
    "Parquet": LONG.to_parquet(),
    "Parquet of lists": LONG.groupby("gene").agg(list).to_parquet(),
    "xlsx": workbook(LONG, startrow=2, startcol=1, index=False),
}


@pytest.mark.parametrize("name", SAME)
def test_other_tools_and_layouts(pairs, name):
    assert pairs(SAME[name]) == PAIRS


TWO_TERMS = f"id,seen,guessed\nP1,{A},GO:0003677\nP1,{B},\nP2,{C},{A}\n"
TWO_IDS = f"bait,prey,go\nP1,P2,{A}\nP1,P3,{B}\nP2,P1,{C}\n"
A_FLAG = LONG.assign(ok=1).to_csv(index=False) + f"P3,{A},0\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TWO_TERMS, "'seen', 'guessed' could each be the term.*data.columns.term"),
        (TWO_IDS, "'bait', 'prey' could each be the id"),
        (A_FLAG, "'ok' may mark rows as negative"),
        ("id,name\nP1,binding\n", "no column for the term.*headers are 'id', 'name'"),
        (f"id,go\nP1,{A} (IEA)\n", "line 2: has IEA or NOT in its column of terms"),
        (f"id,go,code\nP1,{A};{B},IDA;IEA\n", "line 2: has several terms and several evidence"),
        (f"id,go\nP1,{A}\nQ8,{A}\nQ9,{A}\n", "only 33.3% .* P1, P2, P3; it has Q8, Q9"),
        (f"id,go\nP1,{A}\nP2,GO:8\nP3,GO:9\n", "only 33.3% .* terms .* it has GO:8, GO:9"),
        (A_FLAG + f"P3,{B},maybe\n", "'ok' may mark"),
        (A_FLAG.replace(",0", ","), "'ok' may mark"),
        (A_FLAG.replace("ok", "value") + f"P3,{B},inf\n", "line 6: has 'inf' for value"),
        (f"id,go,how\nP1,{A},Inferred from Electronic Annotation\n", "it has 'Inferred from"),
        (workbook(LONG, LONG), "has the sheets s0, s1"),
    ],
    ids=range(13),
)
def test_what_is_ambiguous_is_refused(pairs, content, message):
    with pytest.raises(OntotailError, match=message):
        pairs(content)


def test_settings_settle_it(pairs):
    assert pairs(TWO_TERMS, columns={"term": "seen"}) == PAIRS
    assert pairs(TWO_IDS, columns={"id": 1}) == PAIRS
    assert pairs(A_FLAG, columns={"value": "ok"}) == PAIRS
    assert pairs(A_FLAG, columns={"negated": "ok"}) == [f"P3 {A}"]
    assert len(pairs(A_FLAG, columns={"ignore": "ok"})) == 4
    assert pairs(f"id,go\nP1,{A}\nQ8,{A}\nQ9,{A}\n", min_match=0) == PAIRS[:1]
    with pytest.raises(OntotailError, match=r"no column 'GOs', which data\.columns\.term names"):
        pairs(TWO_TERMS, columns={"term": "GOs"})


def test_a_row_with_several_terms_counts_once(pairs):
    pairs(f"id,go\nP1,{A};GO:9;{B}\nP1,{A};{B}\nP2,-\nQ,{A};{B}\n", summary=(summary := Summary()))
    assert {(row[1], row[2]): row[3] for row in summary.rows if row[3]} == {
        ("read", ""): 4,
        ("dropped", "has no term"): 1,
        ("dropped", "id has no sequence"): 1,
        ("further terms dropped", "term is not in the ontology"): 1,
        ("dropped", "repeats an id and term"): 1,
        ("further terms dropped", "repeats an id and term"): 1,
        ("kept", ""): 1,
    }


def test_an_account_that_does_not_add_up_stops_the_run():
    (summary := Summary()).add("rows", "read", 3)
    with pytest.raises(OntotailError, match="3 were read, but 2 kept and 0 dropped"):
        summary.close("rows", 2)


def test_a_model_organisms_ids_match_by_symbol_or_synonym(pairs):
    def row(id, term, symbol, synonyms):
        cells = gaf_row(id, term).split("\t")
        return "\t".join([*cells[:2], symbol, *cells[3:10], synonyms, *cells[11:]])

    rows = [
        *(row("S1", term, "TFC3", "x|YAL001C") for term in (A, B)),
        row("S2", C, "YAL002W", ""),
        *(row(id, A, id, "YAL003W") for id in ("S3", "S4")),  # a synonym of two genes is neither's
    ]
    found = pairs("".join(rows), ids=["YAL001C", "YAL002W", "YAL003W"])
    assert found == [f"YAL001C {A}", f"YAL001C {B}", f"YAL002W {C}"]


@pytest.mark.parametrize(
    ("typed", "known", "expected"),
    [
        (["NP_1", "NP_2.1", "NP_3.2"], ["NP_1.4", "NP_2", "NP_3.1"], [0, 1, 2]),
        (["g1.1", "g1.2", "g2"], ["g1.1", "g2.1", "g2.2"], [0, -1, -1]),
        (["7.0", "1.200000000000000000e+01", "1.2"], ["12", "7", "1.1"], [1, 0, -1]),
        (["OMIM:1", "sp|P1|X_HUMAN", "P1-2", ""], ["ORPHA:1", "P1"], [-1, 1, -1, -1]),
    ],
)
def test_ids_match_across_versions_but_not_across_isoforms(typed, known, expected):
    np.testing.assert_array_equal(match_ids(pd.Index(typed), pd.Index(known)), expected)


@files("external-scores/*")
def test_other_tools_scores(path):
    assert read_predictions(path).to_numpy().tolist() == [["P1", A, 0.5]]


@pytest.mark.parametrize(("name", "kind"), [("go.owl", "is OWL"), ("hp.json", "is JSON")])
def test_other_forms_of_ontology_are_named(name, kind):
    with pytest.raises(OntotailError, match=f"{kind}.*use the .obo"):
        read_ontology(INPUTS / "format-misnamed" / name)


@pytest.mark.parametrize(
    "content",
    [
        "7\ttrain\n8\ttuning\n9\theld_out\n",
        ",animal,fold\n7,7,Train\n9,8,val\n8,9,test\n",
        pd.DataFrame({"subject_id": [7, 8, 9], "split": ["train", "dev", "test"]}).to_parquet(),
    ],
    ids=range(3),
)
def test_split_files(write, content):
    split = file_split(pd.Index(["7", "8", "9"]), write(content), Summary())
    assert split.to_dict() == {"7": "train", "8": "valid", "9": "test"}
