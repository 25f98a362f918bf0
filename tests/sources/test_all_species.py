"""`download.all_species`, against a loopback server."""

import gzip

import numpy as np
import pandas as pd
import pytest

import ontotail
from ontotail.errors import InputError, OntotailError
from ontotail.formats.files import read_npz
from ontotail.formats.tables import read_tsv
from ontotail.launch.config import resolve
from ontotail.launch.inputs import locate
from ontotail.sources.fetch import fetch
from ontotail.taxonomy import Taxonomy
from support.organisms import CONSTRAINTS, NODES, flat_entry
from support.project import Project
from support.server import Reply, uniprot_archive
from support.simulated import proteome, term

ALL = {"all_species": True, "uniprot_release": "current", "go_release": "current"}


def test_from_nothing_to_a_model_for_any_organism(server, tmp_path, tiny_esm):
    rows = proteome().assign(taxon=[*NODES, 9606] * 24, code=["IDA"] * 100 + ["IEA"] * 20)
    # Only inferred donors carry the last family's term.
    rows.loc[:99, "term"] = rows["term"][:100].replace(term(21), term(20))
    rows.loc[[107, 119], "term"] = term(21)
    entries = (flat_entry(r.id, r.sequence, r.taxon, {r.term: r.code}) for r in rows.itertuples())
    servers = dict.fromkeys(resolve({})["download"]["servers"], server.url)
    project = Project.create(
        tmp_path,
        preset="all-species",
        models=["cross_species"],
        esm={"model": str(tiny_esm), "shards": 1},
        model={"refit": "donors"},
        data=dict.fromkeys(["sequences", "annotations", "ontology"]),
        download={"servers": servers},
        split={"method": "species", "test_taxa": [83333]},
        search={"tool": "diamond", "shards": 1},
    )
    server.replies = {
        "/current_release/knowledgebase/complete/uniprot_sprot.dat.gz": [
            Reply(gzip.compress("".join(entries).encode()))
        ],
        "/go-basic.obo": [Reply((tmp_path / "in.obo").read_bytes())],
        "/extensions/go-plus.json": [Reply(CONSTRAINTS.encode())],
    }
    project.run("results/model", "results/tables/organisms.tsv")
    assert sorted(server.requests) == sorted(server.replies)

    folder = project.results / "dataset"
    split = read_tsv(folder / "instances.tsv")["split"]
    assert split.eq("test").equals(rows["taxon"][:100].eq(83333))
    assert Taxonomy.load(folder).forbidden(1423, pd.Index([term(10), term(11)])).tolist() == [1, 0]
    carried = read_npz(project.results / "inferred" / "terms.npz")["carried"]
    terms = read_tsv(folder / "terms.tsv.gz")["id"]
    assert terms[carried.indices].tolist() == rows["term"].tolist()
    assert read_npz(folder / "inferred.npz")["twin"].tolist() == [*range(100), *[-1] * 20]
    subjects = set(pd.read_parquet(folder / "inferred_hits.parquet")["subject"])
    assert len(subjects & set(range(100, 120))) > 10
    assert subjects.isdisjoint(split.index[split != "train"])
    assert "Escherichia" in (project.results / "tables" / "organisms.tsv").read_text()

    # Family 0 carries the term that bacteria cannot have. These members are inferred donors only.
    queries = rows.set_index("id")["sequence"][100:]
    for fast in (False, True):
        model = ontotail.Model(project.results / "model", threads=1, fast=fast)
        human, bacillus = (model.scores(queries, taxon=taxon) for taxon in (9606, 1423))
        own = np.mean([human.loc[name, term(10 + int(name[1:]) % 12)] for name in queries.index])
        assert own > 2 * human[[term(10 + family) for family in range(12)]].mean(axis=None)
        assert human.loc["P00108", term(10)] > 0
        assert term(21) in set(model.predict(queries[-1:], taxon=9606, min_score=0.01)["term"])
        assert not bacillus[term(10)].any()
    assert (len(model.donors), len(model.donors.inferred.instances)) == (100, 120)


def test_an_archived_release_gives_its_flat_file(server, tmp_path):
    servers = dict.fromkeys(resolve({})["download"]["servers"], server.url)
    request = locate(resolve({"download": {"all_species": True, "servers": servers}})).remote
    path, archive = request["sequences"]["url"].removeprefix(server.url), uniprot_archive("")
    server.replies[path] = [Reply(archive, cut=60), Reply(archive)]
    arguments = request["sequences"], tmp_path / "file", tmp_path / "store", None, 1
    with pytest.raises(InputError, match="not downloaded"):
        fetch(*arguments)
    assert fetch(*arguments)["release"] == "2019_01"
    assert gzip.decompress((tmp_path / "file").read_bytes()) == b"ID other"


def test_only_the_ontology_is_downloaded_beside_a_users_own_sequences(write):
    fasta = str(write(">P1\nMK\n", "own.fasta"))
    flat_file = str(write(gzip.compress(flat_entry("P1", "MK", 9606, {}).encode()), "swissprot"))
    for data in ({"sequences": flat_file}, {"sequences": fasta, "annotations": fasta}):
        inputs = locate(resolve({"download": ALL, "data": data}))
        assert (list(inputs.remote), inputs.inferred) == (["ontology"], None)
    with pytest.raises(OntotailError, match="annotations must be set too"):
        locate(resolve({"download": ALL, "data": {"sequences": fasta}}))
