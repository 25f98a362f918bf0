"""OMOP, MIMIC-IV and Synthea, in made-up rows under their published headers."""

import io

import pandas as pd
import pytest

from ontotail.errors import OntotailError

OMOP = {
    "person": """person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth,\
race_concept_id
1,8532.0,1950,6,0,0""",
    "observation_period": """person_id,observation_period_start_date,observation_period_end_date
1,2010-01-01,2016-12-31""",
    "death": "person_id,death_date,cause_source_value\n1,2016-12-31,I10",
    "condition_occurrence": """person_id,condition_concept_id,condition_start_date,\
condition_source_value,condition_source_concept_id
1,11,2014-01-01,local 7,12
1,11,2014-01-02,E872,0
1,11,2016-01-01,E872,
1,11,2016-01-02,38341003,0
1,0,2016-01-03,free text,0""",
    "procedure_occurrence": """person_id,procedure_concept_id,procedure_date,procedure_source_value
1,0,2014-02-01,99213
1,13,2014-02-02,appendix
1,0,2014-02-03,V7612
1,0,2016-02-04,G0439""",
    "observation": """person_id,observation_date,observation_source_value,\
observation_source_concept_id
1,2016-04-01,Z87.891,0
1,2016-04-02,smoker,13""",
    "measurement": "person_id,measurement_date,measurement_source_value\n1,unknown,25000",
    "drug_exposure": """person_id,drug_concept_id,drug_exposure_start_date,drug_source_value
1,14,2014-03-01,00002143380
1,14,2014-03-02,metformin""",
    "concept": """concept_id,concept_name,vocabulary_id,concept_code
0,No matching concept,None,No matching concept
11,Hypertension,SNOMED,38341003
12,Hypertension,ICD9CM,401.9
13,Appendectomy,SNOMED,80146002
14,Metformin,RxNorm,860975""",
}
OMOP_EVENTS = {
    "": "SEX:F",
    "1950-06-01": "BIRTH:",
    "2010-01-01": "ENROLMENT:START",
    "2016-12-31": "DEATH: ENROLMENT:END",
    "2014-01-01": "ICD9CM:4019",
    "2014-01-02": "ICD9CM:E872",
    "2016-01-01": "ICD10CM:E872",
    "2016-01-02": "SNOMED:38341003",
    "2014-02-01": "CPT:99213",
    "2014-02-02": "SNOMEDPROC:80146002",
    "2014-02-03": "ICD9CM:V7612",
    "2016-02-04": "CPT:G0439",
    "2016-04-01": "ICD10CM:Z87891",
    "2014-03-01": "NDC:00002143380",
    "2014-03-02": "RXNORM:860975",
}


def by_date(found):
    table = pd.DataFrame(sorted(found), columns=["patient", "date", "code"])
    return table.groupby("date")["code"].agg(" ".join).to_dict()


def save(folder, tables, name="{}.csv"):
    for table, text in tables.items():
        (path := folder / name.format(table)).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            pd.read_csv(io.StringIO(text)).to_parquet(path)
        else:
            pd.read_csv(io.StringIO(text), dtype=str).to_csv(path, index=False)
    return folder


@pytest.mark.parametrize("name", ["{}.csv", "cdm/CDM_{}.csv.bz2", "{}/site=a/part-0.parquet"])
def test_omop(events, tmp_path, name):
    assert by_date(events(save(tmp_path, OMOP, name))) == OMOP_EVENTS


def test_omop_in_upper_case_and_with_no_concept_table(events, tmp_path):
    tables = {name.upper(): text.upper() for name, text in OMOP.items() if name != "concept"}
    assert by_date(events(save(tmp_path, tables))) == OMOP_EVENTS | {
        "2014-01-01": "OMOPCONDITION:11",
        "2016-01-02": "OMOPCONDITION:11",
        "2014-02-02": "OMOPPROCEDURE:13",
        "2014-03-02": "OMOPDRUG:14",
    }
    (tmp_path / "PERSON.csv").unlink()
    with pytest.raises(OntotailError, match="as OMOP, but lacks its table person"):
        events(tmp_path)


def test_two_omop_databases_in_one_folder_are_refused(events, tmp_path):
    save(save(tmp_path, OMOP, "north/{}.csv"), OMOP, "south/{}.csv")
    with pytest.raises(OntotailError, match=r"north and in .*south, whose ids could collide"):
        events(tmp_path)


def test_mimic_dates_billed_codes_by_the_discharge(events, tmp_path):
    tables = {
        "patients": "subject_id,gender,anchor_age,anchor_year,dod\n1,F,52,2180,",
        "admissions": "subject_id,hadm_id,admittime,dischtime,admission_type\n"
        "1,20,2180-05-06 22:23:00,2180-05-09 17:15:00,URGENT",
        "diagnoses_icd": "subject_id,hadm_id,seq_num,icd_code,icd_version\n"
        "1,20,1,07070,9\n1,20,2,E872,10\n1,99,1,4019,9",
        "d_icd_diagnoses": "icd_code,icd_version,long_title\n07070,9,Hepatitis C",
        "procedures_icd": "subject_id,hadm_id,seq_num,chartdate,icd_code,icd_version\n"
        "1,20,1,2180-05-07,5491,9",
        "prescriptions": "subject_id,hadm_id,starttime,drug,ndc\n"
        "1,20,2180-05-07 01:00:00,a,00002143380\n1,20,2180-05-07 01:00:00,b,0\n"
        "1,20,05/08/2180 01:00,a,2143380.0\n1,20,05/08/2180 01:00,b,0.0",
    }
    assert by_date(events(save(tmp_path, tables, "hosp/{}.csv.gz"), "%m/%d/%Y")) == {
        "": "SEX:F",
        "2128-01-01": "BIRTH:",
        "2180-05-06": "ADMISSION:URGENT",
        "2180-05-07": "NDC:00002143380",
        "2180-05-08": "NDC:00002143380",
        "2180-05-09": "ICD10CM:E872 ICD9CM:07070 ICD9PROC:5491",
    }


@pytest.mark.parametrize("system", ["", "SNOMED-CT", "http://snomed.info/sct"])
def test_synthea_has_its_conditions_as_labels(build, tmp_path, system):
    def table(header, *rows):
        lines = [header, *(f"{row},p{n},{system}" for n in range(24) for row in rows)]
        return "\n".join(line if system else line.rpartition(",")[0] for line in lines)

    header = "START,CODE,DESCRIPTION,PATIENT,SYSTEM"
    tables = {
        "patients": table("BIRTHDATE,DEATHDATE,GENDER,Id,SSN", "1950-06-01,,F"),
        "conditions": table(header, "2015-09-30,38341003,Hypertension"),
        "procedures": table(
            header, *(f"{y}-06-01T10:00:00Z,80146002,Surgery" for y in (2014, 2015))
        ),
        "medications": table("START,CODE,PATIENT,PAYER", "2014-06-01T10:00:00Z,860975"),
    }
    cohort, *_ = build(save(tmp_path / "csv", tables))
    assert cohort.dataset.labels["name"].to_dict() == {"38341003": "Hypertension"}
    assert list(cohort.features[2:]) == ["AGE:60", "RXNORM:860975", "SEX:F", "SNOMEDPROC:80146002"]
