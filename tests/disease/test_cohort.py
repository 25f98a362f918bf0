"""Who is in the cohort, and which of their codes are labels."""

import pytest

from ontotail.errors import OntotailError

EVERYONE = {str(n) for n in range(1, 25)}
PAST, LAST_DAY = "2014-06-01,ICD9,4019", "2015-09-30"


def those(condition):
    return {str(n) for n in range(1, 25) if condition(n)}


def index_file(write, date_of, ids=range(1, 25)):
    return write("patient,date\n" + "".join(f"{n},{date_of(n)}\n" for n in ids), "index.csv")


def test_a_window_past_the_data_is_cut_to_it_even_with_a_mistyped_year(build):
    def rows(n):
        stray = ["2015-08-01,ICD9,4871", "2051-01-01,ICD9,4280"] * (n == 1)
        return [*[PAST] * 9, f"2015-01-0{1 + n % 9},ICD9,4280", "2016-01-01,NDC,1", *stray]

    cohort, carriers, _ = build(rows)
    assert (cohort.labels["window"], cohort.labels["cut"]) == ("9 days", True)
    assert carriers == {"4280": EVERYONE}
    cohort, *_ = build(lambda n: [PAST, f"{LAST_DAY},ICD9,4280"])
    assert (cohort.labels["window"], cohort.labels["cut"]) == ("9 months", False)


def test_patients_whose_own_window_is_cut_short_are_left_out(build, write):
    def rows(n):
        return [PAST, "2015-03-01,ICD9,4280", f"{LAST_DAY},ICD9,4871"]

    few = index_file(write, lambda n: "2015-01-01" if n > 4 else "2015-02-01")
    cohort, carriers, counts = build(rows, few)
    assert (cohort.labels["window"], carriers["4280"]) == ("9 months", those(lambda n: n > 4))
    assert counts["the data ends within the label window"] == 4

    # Most have 242 days, to September 30. For the two who have more, the 243rd is no label.
    most = index_file(write, lambda n: f"2015-0{1 if n < 3 else 2 if n < 21 else 3}-01")
    cohort, carriers, _ = build(rows, most)
    assert cohort.labels["window"] == "242 days"
    assert carriers == {"4280": those(lambda n: n < 21), "4871": those(lambda n: 3 <= n < 21)}


def test_a_patient_whose_cover_ends_is_left_out_unless_by_death(build):
    def rows(n, still_seen=False):
        cover = ["2010-01-01,ENROLMENT,START", f"2015-{'02' if n < 7 else '12'}-01,ENROLMENT,END"]
        later = [f"{LAST_DAY},ICD9,4280"] * (n >= 7 or still_seen)
        return [PAST, *cover, *later, *["2015-02-01,DEATH,"] * (n == 1)]

    assert set(build(rows)[0].dataset.instances.index) == those(lambda n: n == 1 or n >= 7)
    assert set(build(lambda n: rows(n, True))[0].dataset.instances.index) == EVERYONE


def test_index_dates_must_be_for_the_patients(build, write):
    def rows(n):
        return [PAST, f"{LAST_DAY},ICD9,4280"]

    with pytest.raises(OntotailError, match=r"only 0 of its 24 .* like 000#, 00##, .* like #, ##$"):
        build(rows, index_file(write, lambda n: "2014-07-01", [f"{n:04}" for n in range(1, 25)]))
    partly = index_file(write, lambda n: "2015-01-01", range(20, 40))
    with pytest.raises(OntotailError, match=r"only 5 of its 20 .* Lower data\.min_match"):
        build(rows, partly)
    cohort, _, counts = build(rows, partly, min_match=0, enrolment="any")
    assert set(cohort.dataset.instances.index) == EVERYONE
    assert counts["patient has no event"] == 15


def mixed(n):
    """A history in both revisions. Four patients also have ICD-9 in the window."""
    future = [f"{LAST_DAY},ICD10,{('S72.001A', 'I10', 'I10.99')[n % 3]}"]
    return [PAST, "2014-06-01,ICD10,E11.9", *future, *["2015-01-01,ICD9,4019"] * (n <= 4)]


def test_the_data_chooses_the_revision_and_the_other_one_makes_no_negatives(build):
    cohort, carriers, counts = build(mixed)
    assert carriers == {
        "I10": those(lambda n: n > 4 and n % 3),
        "S72001A": those(lambda n: n > 4 and not n % 3),
    }
    assert counts["a diagnosis of ICD-9-CM in the label window"] == 4
    assert {"ICD9CM:401", "ICD10CM:E08-E13"} < set(cohort.features)
    assert cohort.dataset.labels.loc["S72001A", "name"].endswith("encounter for closed fracture")
    with pytest.raises(OntotailError, match="labels are of ICD-9-CM, but 24 of the 24 patients"):
        build(mixed, labels="icd-9")


def test_the_revision_of_most_diagnoses_runs_though_fewer_patients_have_it(build):
    def rows(n):
        codes = ["10,I10", "10,E11.9", "10,J45"] if n <= 10 else ["9,4019"]
        return [PAST, *(f"{LAST_DAY},{code}" for code in codes)]

    assert build(rows)[1]["I10"] == those(lambda n: n <= 10)


def test_labels_of_the_users_own_hierarchy_take_both_revisions(build, write):
    phecodes = write(
        "vocabulary,code,parent,parent_vocabulary,name\n"
        "ICD9,401.9,401.1,phecode,\nICD10,I10,401.1,phecode,\nICD10,S72,800,phecode,\n"
        "phecode,401.1,401,,Essential hypertension\nphecode,800,,,Fracture of lower limb\n"
    )
    cohort, carriers, _ = build(mixed, hierarchies=[phecodes], labels="Phecode")
    assert carriers == {
        "401.1": those(lambda n: n <= 4 or n % 3),
        "800": those(lambda n: not n % 3),
    }
    assert list(cohort.dataset.labels["name"]) == [
        "Essential hypertension",
        "Fracture of lower limb",
    ]
    assert list(cohort.dataset.with_ancestors) == ["401.1", "800", "401", "ROOT"]
    assert cohort.dataset.terms.loc["ROOT", "train_positives"] == len(cohort.dataset.rows("train"))


def test_atc_needs_no_hierarchy_and_has_depths(build):
    def rows(n):
        return [PAST, f"{LAST_DAY},ATC,{('A10BA02', 'A10AB01', 'N02BE01')[n % 3]}"]

    _, carriers, _ = build(rows, labels="ATC", target_depth="section")
    assert carriers == {"A10": those(lambda n: n % 3 < 2), "N02": those(lambda n: n % 3 == 2)}
    with pytest.raises(OntotailError, match=r"has a diagnosis .* vocabularies there: ATC \(14\)"):
        build(rows)


def test_a_users_release_of_icd10_replaces_the_bundled_one(build, write):
    release = write(
        "<ICD10CM.tabular><chapter><desc>New (X00-X99)</desc><section id='X59'><desc>A (X59)</desc>"
        "<diag><name>X59</name><desc>Exposure</desc><sevenChrDef><extension char='A'>initial"
        "</extension></sevenChrDef></diag></section></chapter></ICD10CM.tabular>",
        "tabular.xml",
    )
    rows = [PAST, f"{LAST_DAY},ICD10,X59.XXXA", f"{LAST_DAY},ICD10,I10"]
    cohort, *_ = build(lambda n: rows, hierarchies=[release])
    assert list(cohort.dataset.with_ancestors) == ["X59XXXA", "ROOT", "X00-X99", "X59", "X59-X59"]


def test_a_split_file_is_followed(build, write):
    lines = (f"{n},{('train', 'valid', 'test')[n % 3]}\n" for n in range(3, 25))
    file = write("patient,split\n" + "".join(lines), "split.csv")
    cohort, *_ = build(lambda n: [PAST, f"{LAST_DAY},ICD9,4280"], split_file=file)
    instances = cohort.dataset.instances
    assert set(instances.index[instances["split"] == "test"]) == those(
        lambda n: n > 2 and n % 3 == 2
    )
    assert len(instances) == 22


def test_a_map_must_match_the_events_codes(build, write):
    rows, drugs = [PAST, f"{LAST_DAY},ICD9,4280"], write("NDC,ATC\n2143380,A10BJ05\n", "drugs.csv")
    maps = [drugs, write("ICD9,PheCode\n428.0,428.1\n008,008\n", "phecodes.csv")]
    assert build(lambda n: rows, hierarchies=maps, labels="phecode")[1] == {"428.1": EVERYONE}
    with pytest.raises(OntotailError, match=r"share no NDC codes: .*2143380.*00002143380"):
        build(lambda n: [*rows, "2014-06-01,NDC,0002-1433-80"], hierarchies=maps)
