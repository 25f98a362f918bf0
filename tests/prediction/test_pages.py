"""`ontotail explain`, and the proteome's page, in a real browser."""

import pytest
import torch

import ontotail
from ontotail.cli.main import main
from ontotail.methods.neural.sequence_cnn import tokenize
from ontotail.prediction.explanation import Explainer
from support.simulated import proteome, term

MARKUP = "</script><img/src=x/onerror=alert(1)>"
PROTEINS = proteome()


def test_an_explanation_agrees_with_the_scores_and_the_sequence(finished):
    model, sequence = ontotail.Model(finished.results / "model"), PROTEINS["sequence"][1]
    (block,) = model.searched([("query", sequence)])
    explain = Explainer(model.scorer, *block)
    shown = explain(term(11).lower())
    assert set(shown.ancestors.index) == {term(number) for number in (1, 3, 5, 11)}
    score = model.scores({"query": sequence}).at["query", term(11)]
    assert shown.ancestors["conditional"].prod() == pytest.approx(score, rel=1e-4)
    assert set(PROTEINS.set_index("id")["term"][shown.donors["donor"]]) == {term(11)}


def test_a_planted_motif_is_the_window_that_is_shown(finished):
    model, motif = ontotail.Model(finished.results / "model"), "WWHHCCMM"
    encoder, head = model.scorer.network.encoder, model.scorer.network.head
    with torch.no_grad():  # filter 0 answers to the motif, and only it moves the term
        encoder.residues.weight.copy_(torch.eye(26))
        encoder.convolution.weight[0] = torch.eye(26)[:, tokenize([motif])[0].astype(int)]
        encoder.dense.weight.zero_()[0, 0] = 1
        head.embedding.zero_()[model.terms.index.get_loc(term(11)), 0] = 0.1
    (block,) = model.searched([("query", "A" * 40 + motif + "G" * 30)])
    windows = Explainer(model.scorer, *block)(term(11)).windows
    assert windows[["start", "end", "residues"]].to_numpy().tolist() == [[41, 48, motif]]


def test_the_explanation_page(run, write, browse, tmp_path, capsys):
    fasta = write(f">{MARKUP}\n{PROTEINS['sequence'][1]}\n")
    command = ["explain", str(run.results / "model"), str(fasta), "-o", str(tmp_path / "why.html")]
    assert main([*command, "--protein", MARKUP, "--term", term(11)]) == 0
    page = browse(tmp_path / "why.html")
    assert page.locator("h1").text_content() == f"Why {MARKUP} gets its terms"
    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True]
    assert page.locator(".aligned").count() > 0

    assert (
        main([*command, "--protein", "absent"])
        == main([*command, "--protein", MARKUP, "--term", "GO:9"])
        == 1
    )
    errors = capsys.readouterr().err
    assert "has no protein absent" in errors
    assert "does not score GO:9" in errors


def test_the_proteome_page(predict, write, browse):
    ids = PROTEINS["id"].mask(PROTEINS.index == 0, MARKUP)
    fasta = write("".join(">" + ids + "\n" + PROTEINS["sequence"] + "\n"))
    calls = predict("--min-score", "0.7", fasta=fasta)
    page = browse(predict("--min-score", "0.7", fasta=fasta, output="page.html"))
    uncalled = 120 - calls["protein"].nunique()
    summary = f"120 proteins have {len(calls)} calls; {uncalled} have none."
    assert page.locator("#summary").text_content() == summary

    page.get_by_label("Search the calls").fill("ONERROR")
    assert set(page.locator("#calls td:first-child").all_text_contents()) == {MARKUP}
    page.locator(".bar").first.click()
    assert (
        page.locator("#shown").text_content().endswith(f"of {calls['term'].value_counts().max()}")
    )
    page.get_by_label("Search the calls").fill("")
    page.get_by_label("Namespace").select_option("no call")
    assert page.locator("#shown").text_content().endswith(f"of {uncalled}")
