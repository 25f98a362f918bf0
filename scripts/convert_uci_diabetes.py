"""Turn the UCI "Diabetes 130-US hospitals" encounters (Strack et al. 2014) into an events table.

    python scripts/convert_uci_diabetes.py dataset_diabetes.zip events.csv

The data has no dates, only the order of `encounter_id`. So the dates here are made up: a patient's
last visit is on 2010-01-01, which is the index date, and each earlier one is a month before the
next. A patient with one visit has no history, and the cohort leaves them out.
"""

import sys
import zipfile

import pandas as pd

DIAGNOSES = ["diag_1", "diag_2", "diag_3"]
DETAILS = [
    *("admission_type_id", "discharge_disposition_id", "admission_source_id"),
    *("medical_specialty", "time_in_hospital", "num_procedures", "A1Cresult", "max_glu_serum"),
]


def convert(visits: pd.DataFrame) -> pd.DataFrame:
    visits = visits.sort_values("encounter_id", key=pd.to_numeric)
    back = visits.groupby("patient_nbr").cumcount(ascending=False)
    dates = {n: pd.Timestamp("2010-01-01") - pd.DateOffset(months=n) for n in range(back.max() + 1)}
    visits = visits.assign(patient=visits["patient_nbr"], date=back.map(dates))

    def events(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
        long = rows.melt(["patient", "date"], columns, "vocabulary", "code")
        return long[~long["code"].isin(["?", "None", "No"])]

    drugs = list(visits.loc[:, "metformin":"metformin-pioglitazone"])
    # Metadata comes from the visit before the last, so nothing is known from the label window.
    facts = events(visits[back == 1].assign(date=pd.NaT), ["race", "gender", "age"])
    diagnoses = events(visits, DIAGNOSES).assign(vocabulary="ICD9CM")
    return pd.concat([facts, diagnoses, events(visits[back > 0], DETAILS + drugs)])


if __name__ == "__main__":
    archive, output = sys.argv[1:]
    with zipfile.ZipFile(archive).open("dataset_diabetes/diabetic_data.csv") as file:
        convert(pd.read_csv(file, dtype=str, keep_default_na=False)).to_csv(output, index=False)
