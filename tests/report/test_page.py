"""report.html, in a real browser, and the files for a manuscript."""

import json
import re

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from ontotail.cli.main import step
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report.page import render
from ontotail.report.plots import label_frequency
from ontotail.report.subgraph import choose_term, term_with_ancestors
from ontotail.scores import Scores

MARKUP = "</script><img src=x onerror=alert(1)> & co"


def tables_of(results):
    return {path.stem: read_tsv(path) for path in (results / "tables").glob("*.tsv")}


def rendered(results, tables=None, diagnoses=None, **provenance):
    tables = tables or tables_of(results)
    tables["terms"].loc[0, "name"] = MARKUP
    recorded = read_json(results / "provenance.json") | provenance
    recorded["inputs"]["ontology"]["release"] = MARKUP
    recorded["config"]["report"]["names"] = {"blast": MARKUP}
    figures = {path.stem: path for path in (results / "figures").glob("*.png")}
    figures["figure2_timeline"] = figures["curves"]
    summary = read_tsv(results / "dataset" / "summary.tsv")
    return render(tables, figures, summary, recorded, diagnoses)


def test_the_papers_numbers_appear_only_for_human_data(finished):
    assert "paper 0.80" in rendered(finished.results, taxon=9606)
    assert "paper 0." not in rendered(finished.results)


def test_the_page_stands_alone_sorts_filters_and_fits_half_a_window(finished, write, browse):
    tables = tables_of(finished.results)
    tables["organisms"] = tables["cafa"].assign(bin="Mus musculus")
    page = browse(write(rendered(finished.results, tables), "report.html"))

    def column(selector):
        return page.locator(f"#term-table tbody {selector}").all_text_contents()

    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True] * 7
    assert page.locator("#models dt").all_text_contents() == [MARKUP, "Bayesian"]
    assert page.get_by_role("columnheader", name="Mus musculus").count() == 4  # one a metric
    for descending in (True, False):
        page.get_by_role("button", name="Training positives").click()
        expected = sorted(tables["terms"]["train_positives"], reverse=descending)
        assert list(map(int, column("td:nth-child(2)"))) == expected
    page.get_by_label("Filter terms").fill("ONERROR")
    assert column("span") == [MARKUP]

    page.set_viewport_size({"width": 680, "height": 800})
    boxes = "[document.documentElement, ...document.querySelectorAll('.wide')]"
    assert page.evaluate(f"{boxes}.every((box) => box.scrollWidth <= box.clientWidth)")


def test_a_patient_report_holds_no_small_count(finished, dataset):
    diagnoses = {"title": "ICD-10-CM", "window": "271 days", "cut": True}
    page, terms = rendered(finished.results, diagnoses=diagnoses), tables_of(finished.results)
    assert "271 days" in page
    data = json.loads(re.search(r'id="term-data"[^>]*>(.*?)</script>', page)[1])
    true = terms["terms"][["train_positives", "test_positives"]].to_numpy()
    assert (true < 11).any()
    shown = np.array([row[3:] for row in data["terms"]], float)
    np.testing.assert_array_equal(shown, np.where(true < 11, np.nan, true))
    assert np.isnan(np.array(data["metrics"]["ap"], float)[true[:, 1] < 11]).all()

    graph = term_with_ancestors(dataset, choose_term(dataset, None), 50)
    captions = " ".join(text.get_text() for text in graph.axes[0].texts)
    assert "n < 50" in captions
    assert min(map(int, re.findall(r"n = (\d+)", captions))) >= 50
    assert min(label_frequency(pd.Series([5, 7, 20]), 11).axes[0].lines[0].get_xdata()) == 11


def test_the_curves_lie_on_those_of_scikit_learn(finished, dataset):
    curves = read_tsv(finished.results / "tables" / "curves.tsv")
    ours = curves.query("model == 'bayesian' and curve == 'all labels, pooled'")
    truth = dataset.truth[dataset.rows("test")].toarray()
    scores = Scores.load(finished.results / "scores" / "bayesian.test.npz").scores
    theirs = np.column_stack(precision_recall_curve(truth.ravel(), scores.ravel())[:2])
    assert len(ours) > 10
    for point in ours[["precision", "recall"]].to_numpy():
        assert abs(theirs - point).sum(axis=1).min() < 1e-6


def test_the_split_as_fasta_and_labels(finished, dataset, tmp_path):
    assert step(["split_files", "--dataset", str(dataset.folder), "--folder", str(tmp_path)]) == 0
    for split, instances in dataset.instances.groupby("split"):
        ids = re.findall(r">(\S+)\n[A-Z]+\n", (tmp_path / f"{split}.fasta").read_text())
        labels = read_tsv(tmp_path / f"{split}.tsv.gz")
        assert ids == list(instances.index) == list(labels["id"].unique())
        assert len(labels) == dataset.annotations["id"].isin(ids).sum()
