import gzip
import shutil

from ontotail.formats.files import read_json
from ontotail.launch.config import resolve
from support.project import TABLES, Project
from support.server import Reply, uniprot_archive


def test_provenance_repeats_a_run_whose_sources_have_changed(finished, server, tmp_path):
    fasta = (finished.folder / "in.fasta").read_text().replace("|X", "|X_HUMAN")
    gaf = (finished.folder / "in.gaf").read_bytes()
    server.replies = {
        "/release-2019_01/knowledgebase/uniprot_sprot-only2019_01.tar.gz": [
            Reply(uniprot_archive(fasta))
        ],
        "/2018-07-02/annotations/goa_human.gaf.gz": [Reply(gzip.compress(gaf)), Reply(gaf * 2)],
    }
    servers = dict.fromkeys(resolve({})["download"]["servers"], server.url)
    first = Project.create(
        tmp_path / "first",
        models=["blast"],
        data={"sequences": None, "annotations": None},
        download={"servers": servers, "store": str(tmp_path / "store")},
    )
    first.run(*TABLES, "results/provenance.json")
    assert first.tables()["binned.tsv"] in finished.tables()["binned.tsv"]

    def repetition(name):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name)
        project.configure(reproduce=str(first.results / "provenance.json"))
        return project

    (second := repetition("second")).run(*TABLES, "results/provenance.json")
    assert second.tables() == first.tables()
    before, after = (read_json(run.results / "provenance.json") for run in (first, second))
    assert (after["inputs"], after["differences"]) == (before["inputs"], [])
    assert len(server.requests) == 2

    shutil.rmtree(tmp_path / "store")
    output = repetition("third").run(fails=True)
    assert "goa_human.gaf.gz: has SHA-256" in output

    (first.folder / "in.obo").write_text("edited")
    assert "in.obo: has SHA-256" in repetition("fourth").run(fails=True)
