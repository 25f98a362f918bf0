"""Codes, each written `VOCABULARY:code`: undotted procedure and diagnosis codes collide."""

import re
from functools import cache
from pathlib import Path

import pandas as pd

ICD9 = "ICD9CM:"
BIRTH, DEATH = "BIRTH:", "DEATH:"
ENROLLED, LEFT = "ENROLMENT:START", "ENROLMENT:END"
INDEX = "INDEX:"

# With no date, one of these could be from the label window.
CLINICAL = ("ICD9CM", "ICD9PROC", "ICD10CM", "ICD10PCS", "CPT", "NDC", "ATC")

_SPELLINGS = {
    "ICD9CM": ("ICD9", "ICD9DX", "ICD9DIAG", "ICD9DIAGNOSIS", "DIAGNOSISICD9", "ICD09"),
    "ICD9PROC": ("ICD9PCS", "ICD9PX", "ICD9PROCEDURE", "PROCEDUREICD9"),
    "ICD10CM": ("ICD10", "ICD10DX", "DIAGNOSISICD10"),
    "ICD10PCS": ("PROCEDUREICD10",),
    "CPT": ("CPT4", "HCPCS"),
    "BIRTH": ("MEDSBIRTH",),
    "DEATH": ("MEDSDEATH",),
    "ENROLMENT": ("ENROLLMENT",),
}
_VOCABULARIES = {other: name for name, others in _SPELLINGS.items() for other in others}
_MEDS = re.compile(r"((?:DIAGNOSIS|PROCEDURE)//ICD//\d+|[^/]*)/*(.*)", re.DOTALL)


@cache
def icd9_tree() -> pd.DataFrame:
    """ICD-9-CM v32 (NCHS and CMS), by undotted code: parent, level, billable, name."""
    path = Path(__file__).with_name("icd9cm.tsv.gz")
    return pd.read_csv(path, sep="\t", dtype={"code": str, "parent": str}, index_col="code")


@cache
def _icd9_codes() -> frozenset[str]:
    return frozenset(icd9_tree().index)


def split_meds(text: str) -> tuple[str, str]:
    """The vocabulary and code of `DIAGNOSIS//ICD//9//49390`, or of `ICD9CM/493.90`."""
    parts = _MEDS.fullmatch(text)
    assert parts
    return parts[1], parts[2]


def standard(vocabulary: str, code: str) -> str:
    name = re.sub(r"[\W_]+", "", vocabulary).upper()
    name, code = _VOCABULARIES.get(name, name), code.upper()
    if name == "ICD9CM":  # spreadsheets drop leading zeros
        category, _, rest = code.partition(".")
        code = (category.zfill(3) if category.isdigit() else category) + rest
    elif name.startswith("ICD"):
        code = code.replace(".", "")
    elif name == "NDC" and len(parts := code.split("-")) == 3:
        code = "".join(map(str.zfill, parts, (5, 4, 2)))
    return f"{name}:{'' if name in ('BIRTH', 'DEATH') else code}"


def within_icd9(code: str) -> str | None:
    """A diagnosis that v32 lacks becomes the longest start of it that v32 has, if any."""
    if not code.startswith(ICD9):
        return code
    starts = (code[len(ICD9) : end] for end in range(len(code), len(ICD9) + 2, -1))
    return next((ICD9 + start for start in starts if start in _icd9_codes()), None)
