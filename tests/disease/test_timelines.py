"""Moving an event across the index date and each bin's edge changes exactly what it should."""

import numpy as np
import pandas as pd
import pytest

from ontotail.launch.config import resolve
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.summary import Summary

COHORT = resolve({"preset": "disease-example"})["cohort"] | {"enrolment": "any"}
EDGES = ["2013-01-01", "2014-01-01", "2014-07-01", "2014-10-01", "2014-11-01", "2014-12-01"]
EDGES += ["2015-01-01", "2015-10-01"]
PLACES = [None, 0, 1, 2, 3, 4, 5, "label", None]
FLU, DRUG = "ICD9CM:4871", "NDC:1"
BACKGROUND = [("a", "2014-03-01", DRUG), ("a", None, "SEX:F"), ("b", "2015-02-02", FLU)]


def cut(rows, summary=None, **cohort):
    events = pd.DataFrame(rows, columns=["patient", "date", "code"])
    events = events.astype({"patient": "category", "code": "category", "date": "M8[s]"})
    return timelines(events, COHORT | cohort, summary or Summary())


def facts(rows, **cohort):
    """(patient, bin, code), where bin 6 is the metadata."""
    found = cut(rows, **cohort)
    past = {
        (found.ids[r // 7], r % 7, found.codes[c]) for r, c in np.argwhere(found.history.toarray())
    }
    future = {
        (found.ids[r], "label", found.codes[c]) for r, c in np.argwhere(found.future.toarray())
    }
    return past | future


@pytest.mark.parametrize("edge", range(len(EDGES)), ids=EDGES)
@pytest.mark.parametrize("code", [FLU, "CPT:99213"])
def test_an_event_on_each_side_of_an_edge(edge, code):
    day = pd.Timestamp(EDGES[edge])
    rest = facts(BACKGROUND)
    assert rest == {("a", 1, DRUG), ("a", 6, "SEX:F"), ("b", "label", FLU)}
    for date, place in ((day - pd.Timedelta(days=1), PLACES[edge]), (day, PLACES[edge + 1])):
        added = set() if place is None else {("a", place, code)}
        assert facts([*BACKGROUND, ("a", date, code)]) == rest | added


def test_an_index_date_for_each_patient_even_at_a_months_end():
    rows = [("a", "2015-03-31", "INDEX:"), ("a", "2015-02-28", FLU), ("a", "2015-02-27", DRUG)]
    rows += [("b", "2015-02-28", FLU)]
    assert facts(rows, index_date=None) == {("a", 5, FLU), ("a", 4, DRUG)}
    assert facts(rows) == {("a", 5, FLU), ("a", 4, DRUG), ("b", "label", FLU)}


def test_age_is_at_the_index_date_and_a_later_death_is_no_feature():
    rows = [("a", "1950-06-01", "BIRTH:"), ("a", "2015-01-01", "DEATH:"), ("a", None, "DEATH:")]
    rows += [("b", "2014-12-31", "DEATH:"), ("c", "2015-03-01", "BIRTH:")]
    assert facts(rows) == {("a", 6, "AGE:60")}
    assert list(cut(rows).ids) == ["a", "c"]


@pytest.mark.parametrize(
    ("spans", "enrolled"),
    [
        ([("2013-01-01", "2015-01-31")], True),
        ([("2010-01-01", None)], True),
        ([("2010-01-01", "9999-12-31")], True),
        ([("2013-01-01", "2013-12-31"), ("2014-01-01", "2015-12-31")], True),
        ([("2012-01-01", "2014-06-30"), ("2014-01-01", "2015-12-31")], True),
        ([("2013-01-02", "2015-01-31")], False),
        ([("2013-01-01", "2015-01-30")], False),
        ([("2013-01-01", "2013-12-30"), ("2014-01-01", "2015-12-31")], False),
        ([("2010-01-01", "2011-01-01")], False),
        ([], False),
    ],
)
def test_covered_means_every_day_of_the_history_and_one_month_more(spans, enrolled):
    rows = [
        ("a", d, f"ENROLMENT:{e}") for s in spans for d, e in zip(s, ("START", "END"), strict=True)
    ]
    assert list(cut([*BACKGROUND, *rows], enrolment="covered").ids) == ["a"] * enrolled


def test_the_default_cohort_needs_history_and_counts_everyone():
    summary = Summary()
    assert list(cut(BACKGROUND, summary, enrolment="history").ids) == ["a"]
    counts = summary.table().query("outcome != 'read'").groupby("item")["count"].sum()
    assert counts.to_dict() == {"events": 3, "patients": 1}
