import gzip

import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.tasks.disease.events import read_index_dates
from ontotail.tasks.disease.hierarchy import Hierarchy, read_hierarchies
from ontotail.tasks.summary import Summary

HEADER = "patient,date,vocabulary,code\n"
CLEAN = [
    ("007", "2014-03-01", "ICD9CM:0389"),
    ("007", "", "SEX:F"),
    ("8", "2014-12-31", "ICD9PROC:0389"),
]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "007,2014-03-01,ICD9CM,0389\n007,,sex,F\n8,2014-12-31,ICD9Proc,0389\n",
        "\ufeffExport\r\n\r\nCode;Patient ID;Vocabulary;Date\r\n"
        "38.9;007;ICD-9-CM;2014/3/1\r\n;;;\r\n"
        '\r\nf; 007 ;Sex;NA\r\n"03.89";8;icd9pcs;2014-12-31 23:59:00',
        HEADER + "007,20140301,icd9,038.90\n007,NULL,SEX,F\n8,31DEC2014,ICD9_PROC,0389\n",
    ],
    ids=["clean", "spreadsheet", "sas"],
)
def test_a_table_as_people_save_it(events, write, text):
    assert events(write(text)) == events(write(gzip.compress(text.encode()), "e.csv.gz")) == CLEAN


def test_parquet_and_meds(events, tmp_path):
    times = pd.to_datetime(["2014-03-01 00:10", None, "2014-12-31 23:50"]).tz_localize("Asia/Tokyo")
    table = pd.DataFrame({"subject_id": ["007", "007", "8"], "time": times})
    plain = table.assign(vocabulary=["ICD9", "SEX", "ICD9PROC"], code=["038.9", "F", "03.89"])
    plain.to_parquet(tmp_path / "e.parquet")
    (tmp_path / "data" / "train").mkdir(parents=True)
    meds = table.assign(code=["DIAGNOSIS//ICD//9//0389", "SEX//F", "PROCEDURE//ICD//9//0389"])
    meds.to_parquet(tmp_path / "data" / "train" / "0.parquet")
    assert events(tmp_path / "e.parquet") == events(tmp_path) == CLEAN
    plain.assign(code=38.9).to_parquet(tmp_path / "e.parquet")
    with pytest.raises(OntotailError, match="loses their zeros"):
        events(tmp_path / "e.parquet")


def test_desynpuf(events, write, tmp_path):
    columns = "DESYNPUF_ID,CLM_FROM_DT,CLM_THRU_DT,CLM_ADMSN_DT,"
    columns += "ICD9_DGNS_CD_1,ICD9_PRCDR_CD_1,ICD9_PRCDR_CD_2"
    write(
        f"{columns}\nA,20091230,20100102,,4019,4019,V5866\nB,,,20080505,0389,,\n",
        "DE1_0_Inpatient.csv",
    )
    assert sorted(events(tmp_path)) == [
        ("A", "2010-01-02", "ICD9CM:4019"),
        ("A", "2010-01-02", "ICD9PROC:4019"),
        ("A", "2010-01-02", "SYNPUFOTHER:V5866"),
        ("B", "2008-05-05", "ICD9CM:0389"),
    ]


def test_every_real_desynpuf_file_type(events, real_data):
    found = pd.DataFrame(
        events(real_data / "desynpuf_all_file_types"), columns=["id", "date", "code"]
    )
    kinds = found["code"].str.partition(":")[0]
    assert {"ICD9CM", "ICD9PROC", "CPT", "NDC", "BIRTH", "ENROLMENT"} < set(kinds)
    assert set(kinds[found["date"] == ""]) == {"SEX", "RACE"}


def test_every_row_is_kept_or_counted(events, write):
    rows = ["1,,ICD9,4019", ",2014-01-01,CPT,1", "1,2014-01-01,ICD9,", "1,2014-01-01,ICD9,junk"]
    kept = events(
        write(HEADER + "\n".join([*rows, "1,2014-01-01,ICD9,401.97"])), summary=(s := Summary())
    )
    assert kept == [("1", "2014-01-01", "ICD9CM:4019")]
    assert s.table()["count"].tolist() == [5, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("SECRET,01/02/2014,CPT,1", "line 4: has a date that is not like"),
        ("SECRET,2014-02-30,CPT,1", "line 4: has a date"),
        ("SECRET,2014-02-01,CPT,1,2", "line 4: has 5 cells"),
    ],
)
def test_a_fault_names_the_line_but_no_patient(events, write, row, message):
    with pytest.raises(OntotailError, match=message) as fault:
        events(write(f"{HEADER}1,2014-01-01,CPT,1\n\n{row}\n"))
    assert "SECRET" not in str(fault.value)
    assert row.split(",")[1] not in str(fault.value)


def test_a_stated_date_format_and_index_dates(events, write):
    assert events(write(HEADER + "1,01/02/2014,CPT,1"), "%d/%m/%Y") == [
        ("1", "2014-02-01", "CPT:1")
    ]
    assert events(write(HEADER + "1,9999-12-31,enrollment,end"))[0][1:] == (
        "9999-12-31",
        "ENROLMENT:END",
    )
    with pytest.raises(OntotailError, match="holds no event"):
        events(write(HEADER))
    with pytest.raises(OntotailError, match="line 4: gives a patient a second index date"):
        list(read_index_dates(write("patient,date\n1,2014-01-01\n1,20140101\n1,2014-01-02"), None))


def test_codes_roll_up_through_every_hierarchy(write, tmp_path):
    (tmp_path / "umls").mkdir()
    atoms = [("A1", "CPT", "99213"), ("A2", "CPT", "1013626"), ("A3", "MSH", "D1")]
    atoms += [("A4", "HCPCS", "A0021"), ("A5", "MTHHH", "Level 1: A0021-A0999")]
    text = "".join(f"C|||||||{a}||||{s}|PT|{c}|name|\n" for a, s, c in atoms).encode()
    write(gzip.compress(text[:50]), "umls/MRCONSO.RRF.aa.gz")  # cut within a line
    write(gzip.compress(text[50:]), "umls/MRCONSO.RRF.ab.gz")
    write("C|A1|1|A2|CPT||A2|\nC|A3|1|A2|MSH||A2|\nC|A4|1|A5|MTHHH||A5|\n", "umls/MRHIER.RRF")
    drugs = write("NDC,ATC\n0002-1433-80,A10BJ05\n", "drugs.csv")
    tenth = write("vocabulary\tcode\tparent\nICD10\tI10.1\tI10\n", "icd10.tsv")
    hierarchy = Hierarchy(read_hierarchies([tmp_path / "umls", drugs, tenth]))

    def above(code):
        return {name.partition(":")[2] for name in hierarchy.pairs(pd.Index([code]))[1]}

    assert above("NDC:00002143380") == {"00002143380", "A10BJ05", "A10BJ", "A10B", "A10", "A"}
    assert above("CPT:99213") == {"99213", "1013626"}
    assert above("ICD10CM:I101") == {"I101", "I10", "I10-I1A", "I00-I99", "ROOT"}
    assert above("ICD10CM:I1099") == {"I1099", "I10", "I10-I1A", "I00-I99", "ROOT"}
    assert above("ATC:N02BE01") == {"N02BE01", "N02BE", "N02B", "N02", "N"}
    assert above("CPT:A0021") == {"A0021", "LEVEL 1: A0021-A0999"}
    assert above("ICD9CM:4019") == {"4019", "401", "401-405", "390-459", "ROOT"}
    assert above("ICD9PROC:4019") == {"4019"}
