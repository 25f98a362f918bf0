"""`ontotail explain`, and the proteome's page, in a real browser."""

import pytest
import torch

import ontotail
from ontotail.cli.main import main
from ontotail.formats.tables import read_tsv
from ontotail.methods.neural.sequence_cnn import tokenize
from ontotail.prediction.explanation import Explainer
from ontotail.tasks.summary import Summary
from support.simulated import proteome, term

MARKUP = "</script><img/src=x/onerror=alert(1)>"
PROTEINS = proteome()


def test_an_explanation_agrees_with_the_scores_and_the_sequence(finished):
    model, sequence = ontotail.Model(finished.results / "model"), PROTEINS["sequence"][1][1:]
    (block,) = model.blocks({"query": sequence}, Summary())
    explain = Explainer(model, block)
    shown = explain(model.caller.terms.place(term(11).lower()))
    assert set(shown.ancestors.index) == {term(number) for number in (1, 3, 5, 11)}
    score = model.scores({"query": sequence}).at["query", term(11)]
    assert shown.ancestors["conditional"].prod() == pytest.approx(score, rel=1e-4)
    assert set(PROTEINS.set_index("id")["term"][shown.donors["donor"]]) == {term(11)}


def test_a_planted_motif_is_the_window_that_is_shown(finished):
    model, motif = ontotail.Model(finished.results / "model"), "WWHHCCMM"
    encoder, head = model.predictor.network.encoder, model.predictor.network.head
    with torch.no_grad():  # filter 0 answers to the motif, and only it moves the term
        encoder.residues.weight.copy_(torch.eye(26))
        encoder.convolution.weight[0] = torch.eye(26)[:, tokenize([motif])[0].astype(int)]
        encoder.dense.weight.zero_()[0, 0] = 1
        head.embedding.zero_()[model.terms.index.get_loc(term(11)), 0] = 0.1
    (block,) = model.blocks({"query": "L" * 40 + motif + "E" * 30}, Summary())
    windows = Explainer(model, block)(model.caller.terms.place(term(11))).windows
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


def test_a_protein_is_found_by_its_gene_and_every_call_is_explained(model, write, browse, tmp_path):
    header = ">sp|P99999|X_HUMAN Recombinase A OS=Homo sapiens OX=9606 GN=recA PE=1"
    fasta = write(f">other\nMKV\n{header}\n{PROTEINS['sequence'][1]}\n")
    command = ["explain", str(model), str(fasta), "-o", str(tmp_path / "why.html")]
    assert main([*command, "--protein", "RECA", "--min-score", "0.01"]) == 0
    page = browse(tmp_path / "why.html")
    assert page.locator("h1").text_content() == "Why recA gets its terms"
    assert "Ontology release: simulated" in page.locator("#about").text_content()
    assert (
        page.locator("#calls tbody tr").count() > page.get_by_role("link", name="Why").count() > 0
    )
    assert "--protein P99999 --term GO:" in page.locator("#others").text_content()
    links = page.locator("#calls a").evaluate_all("(links) => links.map((link) => link.href)")
    assert f"https://www.ebi.ac.uk/QuickGO/term/{term(11)}" in links
    assert any(link.startswith("https://www.uniprot.org/uniprotkb/P0") for link in links)


def test_the_proteome_page(predict, write, browse, tmp_path):
    ids = PROTEINS["id"].mask(PROTEINS.index == 0, "=" + MARKUP)
    headers = ">" + ids + " A protein GN=gene" + PROTEINS.index.astype(str)
    fasta = write("".join(headers + "\n" + PROTEINS["sequence"] + "\n"))
    calls = predict("--min-score", "0.7", f"--output={tmp_path}/page.html", fasta=fasta)
    everything = predict("--min-score", "0.7", "--all", fasta=fasta)
    page = browse(tmp_path / "page.html")
    uncalled = 120 - calls["protein"].nunique()
    summary = f"120 proteins with {len(calls)} calls; {uncalled} with none."
    assert page.locator("#summary").text_content() == summary

    def found(text=None):
        if text is not None:
            page.get_by_label("Search the calls").fill(text)
        return int(page.locator("#found").text_content().split()[1])

    # No call names this term itself, but many name one below it.
    below = everything.query("term == @term(2)")["protein"].isin(calls["protein"]).sum()
    assert term(2) not in set(calls["term"])
    assert found("Term 2") == found(term(2)) == below > 0
    assert found(f"gene5, {ids[6]}\n{ids[7].lower()}") == 3
    assert found("ONERROR") == 1
    assert page.locator("#calls .id").first.text_content() == ids[0]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "\n'=</script>" in download.value.path().read_text()
    assert set(read_tsv(download.value.path())["protein"]) == {ids[0]}

    name, number = page.locator(".bar").first.locator("span").all_text_contents()
    page.locator(".bar").first.click()
    assert found() == int(number) == everything["name"].eq(name).sum()
    page.go_back()
    page.wait_for_function("document.getElementById('filter').value === 'ONERROR'")
    assert found() == 1

    found("")
    page.get_by_role("button", name="Score").click()
    scores = page.locator("#calls td:nth-child(3)").all_text_contents()
    assert list(map(float, scores)) == pytest.approx(calls["score"].nlargest(25).tolist(), abs=1e-3)
    page.get_by_label("Namespace").select_option("no call")
    assert found() == uncalled
