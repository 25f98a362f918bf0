"""Codes, each written `VOCABULARY:code`, since undotted procedure and diagnosis codes collide."""

import re
from functools import cache

import pandas as pd

ICD9, ICD10 = REVISIONS = "ICD9CM", "ICD10CM"
DIAGNOSES = (*REVISIONS, "SNOMED", "OMOPCONDITION")  # these can be the labels by default
ROOT = "ROOT"

# These events say who is in the cohort and when. They are neither features nor labels.
BIRTH, DEATH = "BIRTH:", "DEATH:"
ENROLLED, LEFT = "ENROLMENT:START", "ENROLMENT:END"
INDEX = "INDEX:"
ADMINISTRATIVE = (BIRTH, DEATH, ENROLLED, LEFT, INDEX)

UNDATED = "a clinical code with no date"  # it could be from the label window, so it is dropped

# Other names of a vocabulary, without punctuation: from claims, PCORnet, OMOP, FHIR and MEDS.
_SPELLINGS = {
    ICD9: r"0?9|90|I9|(DIAG(NOSIS)?|DX)?ICD0?9(CM)?(DX|DIAG(NOSIS|NOSES)?|CODES?)?"
    r"|21684011138836(2|42|103)",
    "ICD9PROC": r"ICD0?9(CM)?(PCS|PX|PROC(EDURES?)?|SG)|PROCEDUREICD9|21684011138836104",
    ICD10: r"10|100|I10|(DIAG(NOSIS)?|DX)?ICD10(CM)?(DX|DIAG(NOSIS|NOSES)?|CODES?)?"
    r"|21684011138836(3|90)",
    "ICD10PCS": r"ICD10(PX|PROC(EDURES?)?)|PROCEDUREICD10|216840111388364"
    r"|WWWCMSGOVMEDICARECODINGICD10",
    "CPT": r"CPT4|HCPCS|MTHHH|WWWAMAASSNORGGOCPT|2168401113883612",
    "SNOMED": r"SM|SCT|SNOMEDCT(US)?|SNOMEDINFOSCT|2168401113883696",
    "RXNORM": r"WWWNLMNIHGOVRESEARCHUMLSRXNORM|2168401113883688",
    "LOINC": r"LOINCORG|216840111388361",
    "ATC": r"WWWWHOCCNOATC",
    "BIRTH": r"MEDSBIRTH",
    "DEATH": r"MEDSDEATH",
    "ENROLMENT": r"ENROLLMENT",
}
_ADDRESS = re.compile(r"^(urn:oid:|https?://(hl7\.org/fhir/sid/)?)", re.IGNORECASE)
_DEMOGRAPHIC = re.compile(
    r"SEX|GENDER|RACE|RACIAL|ETHNIC|^AGE|BIRTH|ZIP|POST(AL)?CODE|FIPS|COUNTY|^STATE$|REGION"
)
_CLINICAL = re.compile(
    r"ICD|SNOMED|RXNORM|LOINC|DRG|PHECODE|MEDDRA|^(CPT|NDC|ATC|OPCS|ICPC|OMOP|CVX|CTV3|BNF|ORPHA)"
    r"|DIAG|DISEASE|CONDITION|PROBLEM|PROCEDURE|DRUG|MEDICATION|PRESCRI"
    r"|^(DX|PX|RX|LABS?|MEDS?|HPO?|CCSR?|HCC|READ(V?\d|CODES?)?)$"
)
_LIKE_A_CLINICAL_CODE = re.compile(r"[A-Z]{0,3}[:_-]?\d{3}[\w.-]*|[A-Z]\d\d[\w.]*")


@cache
def vocabulary_name(text: str) -> str:
    """`ICD9CM` for `icd-9`, `09` or `http://hl7.org/fhir/sid/icd-9-cm`, and so on."""
    name = re.sub(r"[\W_]+", "", _ADDRESS.sub("", text)).upper()
    return next((known for known, others in _SPELLINGS.items() if re.fullmatch(others, name)), name)


def standard(vocabulary: str, code: str) -> str:
    """Upper case; ICD with no dot but with its leading zeros; NDC in 11 digits."""
    name, code = vocabulary_name(vocabulary), code.upper()
    category, dot, rest = code.partition(".")
    if name == ICD9 and category.isdigit():
        code = category.zfill(3) + rest
    elif name == "ICD9PROC" and dot:
        code = category.zfill(2) + rest
    elif name.startswith("ICD"):
        code = code.replace(".", "")
    elif name == "NDC" and len(parts := code.split("-")) == 3:
        code = "".join(map(str.zfill, parts, (5, 4, 2)))
    return f"{name}:{'' if name in ('BIRTH', 'DEATH') else code}"


def vocabulary_of(codes: pd.Index) -> pd.Index:
    return codes.str.replace(r"(?s):.*", "", regex=True)


def is_demographic(vocabulary: str) -> bool:
    return bool(_DEMOGRAPHIC.search(vocabulary))


def is_clinical(code: str) -> bool:
    """Whether the vocabulary's name or the code's shape is that of a diagnosis, drug or test."""
    vocabulary, _, value = code.partition(":")
    shaped = _LIKE_A_CLINICAL_CODE.fullmatch(value) and not is_demographic(vocabulary)
    return bool(_CLINICAL.search(vocabulary) or shaped)
