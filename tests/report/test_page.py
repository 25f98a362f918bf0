"""report.html, in a real browser."""

from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report.page import render

MARKUP = "</script><img src=x onerror=alert(1)> & co"


def rendered(results, **provenance):
    tables = {path.stem: read_tsv(path) for path in (results / "tables").glob("*.tsv")}
    tables["terms"].loc[0, "name"] = MARKUP
    recorded = read_json(results / "provenance.json") | provenance
    recorded["inputs"]["ontology"]["release"] = MARKUP
    figures = {path.stem: path for path in (results / "figures").glob("*.png")}
    return render(tables, figures, read_tsv(results / "dataset" / "summary.tsv"), recorded)


def test_the_papers_numbers_appear_only_for_human_data(finished):
    assert "paper 0.80" in rendered(finished.results, taxon=9606)
    assert "paper 0." not in rendered(finished.results)


def test_the_page_stands_alone_sorts_filters_and_keeps_names_as_text(finished, write, browse):
    page = browse(write(rendered(finished.results), "report.html"))
    terms = read_tsv(finished.results / "tables" / "terms.tsv")

    def column(number):
        return page.locator(f"#term-table td:nth-child({number})").all_text_contents()

    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True] * 6
    for descending in (True, False):
        page.get_by_role("button", name="Training positives").click()
        assert list(map(int, column(4))) == sorted(terms["train_positives"], reverse=descending)
    page.get_by_label("Filter terms").fill("ONERROR")
    assert column(2) == [MARKUP]
