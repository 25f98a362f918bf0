"""Codes and dates are read as they were meant, or refused with their line."""

import gzip

import pytest

from ontotail.errors import OntotailError
from ontotail.launch.config import resolve
from ontotail.tasks.disease import icd
from ontotail.tasks.summary import Summary

HEADER = "patient,date,vocabulary,code\n"


@pytest.fixture
def codes(events, write):
    def read(vocabulary, *cells, **options):
        rows = "".join(f'1,2014-01-01,{vocabulary},"{cell}"\n' for cell in cells)
        return " ".join(code for *_, code in events(write(HEADER + rows), **options))

    return read


@pytest.mark.parametrize(
    ("names", "cell", "code"),
    [
        ("9 09 ICD-9 I9 icd9_dx http://hl7.org/fhir/sid/icd-9-cm", "401.9", "ICD9CM:4019"),
        ("urn:oid:2.16.840.1.113883.6.103", "4019", "ICD9CM:4019"),
        ("10 ICD-10-CM http://hl7.org/fhir/sid/icd-10-cm", "e11.9", "ICD10CM:E119"),
        ("SNOMED-CT http://snomed.info/sct", "44054006", "SNOMED:44054006"),
        ("ICD9Proc", "3.89", "ICD9PROC:0389"),
    ],
)
def test_a_vocabularys_other_names(codes, names, cell, code):
    assert {codes(name, cell) for name in names.split()} == {code}


@pytest.mark.parametrize(
    ("tag", "cells", "expected"),
    [
        (
            "ICD9",
            ["E87.2", "E86.0", "I10", "E119"],
            "ICD10CM:E872 ICD10CM:E860 ICD10CM:I10 ICD10CM:E119",
        ),
        ("ICD9", ["E872", "E860.0", "V58.61"], "ICD9CM:E872 ICD9CM:E8600 ICD9CM:V5861"),
        ("ICD10", ["401.9", "E872.1", "S72.001A"], "ICD9CM:4019 ICD9CM:E8721 ICD10CM:S72001A"),
        ("ICD9", ["038.9, 518.81, R65.20"], "ICD9CM:0389 ICD9CM:51881 ICD10CM:R6520"),
        (
            "ICD9",
            ["4019;4280|25000", "['4019']"],
            "ICD9CM:4019 ICD9CM:4280 ICD9CM:25000 ICD9CM:4019",
        ),
        ("ICD9", ["401,9", "585.3 Kidney disease, stage 3"], "ICD9CM:4019 ICD9CM:5853"),
        ("ICD9", ["38.9", "8", "389", "250.83"], "ICD9CM:0389 ICD9CM:008 ICD9CM:389 ICD9CM:25083"),
        ("ICD9", ["0389", "389", "4019", "44054006"], "ICD9CM:0389 ICD9CM:389 ICD9CM:4019"),
        ("CPT", ["99213; 93000"], "CPT:99213 CPT:93000"),
    ],
)
def test_cells_that_have_one_meaning(codes, tag, cells, expected):
    assert codes(tag, *cells) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["4019", "7030", "42"], "line 4: the code 42 shows .* lost their leading zeros"),
        (["389", "7054"], "line 3: the code 7054 shows"),
        (["389.0", "4019.0"], "line 3: the code 4019.0 shows"),
        (["I10", "E872"], "line 3: E872 is in both .* such as I10"),
        (["4019", "4,019"], "line 3: has a cell that mixes"),
        (["401.9 and 428.0"], "line 2: has a cell that mixes"),
        (["4019", "asthma", "38341003"], "only 1 of 3 diagnoses .* 'asthma', '38341003'.* 401.9"),
    ],
)
def test_cells_that_could_be_misread(codes, cells, message):
    with pytest.raises(OntotailError, match=message):
        codes("ICD9", *cells)


def test_a_stray_code_does_not_condemn_a_file(codes):
    assert len(codes("ICD9", *["0389", "V58.61"] * 101, "42", "I10").split()) == 204
    assert codes("ICD9", "4019", "asthma", "gout", min_match=0.3) == "ICD9CM:4019"


def test_an_undated_clinical_code_is_never_a_fact(build):
    clinical = [
        "ICD9CM,25000",
        "SNOMED,44054006",
        "RxNorm,860975",
        "LOINC,4548-4",
        "MS-DRG,637",
        "Dx,gout",
    ]
    clinical += ["site,C10E4", "local,gout"]  # known by the code's shape; by dates in other rows
    facts = ["sex,F", "zip,02139", "smoker,yes", "state,MA"]
    dated = ["2014-06-01,local,flu", "2014-06-01,state,MA", "2015-03-01,ICD9CM,25000"]
    cohort, _, counts = build(lambda n: dated + [f"NULL,{row}" for row in clinical + facts])
    others = [code for code in cohort.features if not code.startswith("ICD9CM")]
    assert others == ["LOCAL:FLU", "SEX:F", "SMOKER:YES", "STATE:MA", "ZIP:02139"]
    assert counts["a clinical code with no date"] == 24 * len(clinical)


@pytest.mark.parametrize(
    ("layout", "cell", "date"),
    [
        ("%d/%m/%y", "01/03/14", "2014-03-01"),
        ("%d/%m/%Y", "1/3/2014 9:30 PM", "2014-03-01"),
        ("%d/%m/%Y", "2014-03-01", "2014-03-01"),
        ("%m%d%Y", "01122014", "2014-01-12"),
        (None, "01MAR2014:09:30:00", "2014-03-01"),
        ("%d/%m/%y", "01/03/2014", None),
        ("%d/%m/%Y", "01/03/14", None),
        ("%d/%m/%Y", "101/03/2014", None),
        ("%m%d%Y", "1122014", None),
        (None, "01MAR14", None),
    ],
)
def test_a_date_fits_its_format_exactly(events, write, layout, cell, date):
    path = write(f"{HEADER}1,{cell},CPT,1\n")
    if date:
        assert events(path, layout)[0][1] == date
    else:
        with pytest.raises(OntotailError, match="line 2: has a date that is not like"):
            events(path, layout)


@pytest.mark.parametrize("layout", ["%m/%Y", "%d/%M/%Y", "%d/%m", "%d/%m/%d/%Y", "%d/%m/%Y%"])
def test_a_format_gives_day_month_and_year(events, write, layout):
    with pytest.raises(OntotailError, match="must give the day"):
        resolve({"preset": "disease-example", "cohort": {"date_format": layout}})
    with pytest.raises(OntotailError, match="must give the day"):
        events(write(f"{HEADER}1,03/2014,CPT,1\n"), layout)


def test_a_birth_year_of_two_digits_comes_before_the_patients_events(build):
    def rows(n):
        return ["06/01/14,ICD9,4019", "03/01/15,ICD9,4280", f"03/17/{('45', '75')[n % 2]},BIRTH,"]

    cohort, *_ = build(rows, date_format="%m/%d/%y")
    assert [code for code in cohort.features if code.startswith("AGE")] == ["AGE:35", "AGE:65"]
    *_, counts = build(lambda n: ["2014-06-01,9,4019", "2015-03-01,9,4280", "2045-03-17,BIRTH,"])
    assert counts["a birth after the index date"] == 24


def test_further_codes_in_a_cell_are_counted(codes):
    codes("ICD9", "4019, 4280", summary=(summary := Summary()))
    assert summary.table().query("outcome == 'read'")["count"].tolist() == [1, 1]


def test_a_message_names_only_the_columns_that_are_missing(events, write):
    path = write("START,STOP,PATIENT,ENCOUNTER,CODE\n2014-01-01,,7,e1,38341003\n")
    with pytest.raises(OntotailError, match="no column for date or vocabulary;"):
        events(path)
    path = write("START,STOP,MRN,KIND,CODE\n2014-01-01,,7,9,4019\n")
    columns = {"id": "MRN", "date": "START", "vocabulary": "KIND"}
    assert events(path, columns=columns) == [("7", "2014-01-01", "ICD9CM:4019")]


def test_the_bundled_icd10_is_the_release_and_has_its_published_codes(real_data):
    tree = icd.read_tabular(real_data / "icd10" / "icd10cm_tabular_2026-04.xml.gz")
    assert tree.to_csv() == icd.tree("ICD10CM").to_csv()
    listed = gzip.decompress(
        (real_data / "icd10" / "icd10cm_code_list_2026-04.txt.gz").read_bytes()
    )
    codes = tree.index[~tree["level"].isin(["root", "chapter", "section"])]
    assert set(codes) == {x for x in listed.decode().split() if "-" not in x and not x.isdigit()}


def test_a_row_that_denies_its_event_is_dropped_and_counted(events, write):
    rows = ["4019,0,active", "4280,1,active", "4871,,entered-in-error", "25000,no,Ruled out"]
    text = "code,negated,status,patient,date,vocabulary\n"
    text += "".join(f"{row},1,2014-01-01,9\n" for row in rows)
    assert events(write(text), summary=(summary := Summary())) == [
        ("1", "2014-01-01", "ICD9CM:4019")
    ]
    assert summary.table()["count"].tolist() == [4, 3]
    with pytest.raises(
        OntotailError, match="line 5: the column 'negated' holds neither yes nor no"
    ):
        events(write(text.replace(",no,", ",maybe,")))
