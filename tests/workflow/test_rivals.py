"""The further splits, embeddings, blends and external scores, through the workflow."""

import numpy as np

from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from support.project import Project
from support.simulated import FAMILIES, gaf_row, proteome


def test_rivals_and_external_scores_on_a_temporal_split(tmp_path, tiny_esm):
    proteins = proteome()
    project = Project.create(
        tmp_path,
        models=["interlabelgo"],
        external={"oracle": "oracle.tsv"},
        data={"later_annotations": "later.gaf"},
        split={"method": "temporal"},
        search={"shards": 1},
        esm={"model": str(tiny_esm), "shards": 1},
    )
    (tmp_path / "in.gaf").rename(tmp_path / "later.gaf")
    earlier = proteins[:90]
    (tmp_path / "in.gaf").write_text("".join(map(gaf_row, earlier["id"], earlier["term"])))
    proteins[["id", "term"]].assign(score=0.9).to_csv(
        tmp_path / "oracle.tsv", sep="\t", index=False
    )
    project.run()

    instances = read_tsv(project.results / "dataset" / "instances.tsv")
    assert instances.query("split == 'train'")["id"].equals(earlier["id"])
    fmax = read_tsv(project.results / "tables" / "cafa.tsv").query("metric == 'fmax'")
    oracle, *others = fmax["value"]
    assert 0.5 < min(others) <= max(others) < oracle == 1
    assert "InterLabelGO+ (reimplemented)" in (project.results / "report.html").read_text()
    assert {"esm", "scores-oracle"} < set(read_json(project.results / "provenance.json")["inputs"])


def test_a_homology_split_with_the_users_own_embeddings(tmp_path):
    project = Project.create(
        tmp_path,
        data={"embeddings": "own.npz"},
        split={"method": "homology", "valid": 0.2, "test": 0.2},
        search={"shards": 1},
    )
    ids = proteome()["id"].to_numpy(dtype=str)
    np.savez(tmp_path / "own.npz", ids=ids[::-1], embeddings=np.arange(240).reshape(-1, 2)[::-1])
    project.run("results/dataset/embeddings.npy")

    split = read_tsv(project.results / "dataset" / "instances.tsv")["split"]
    assert split.value_counts().to_dict() == {"train": 80, "valid": 20, "test": 20}
    assert (split.groupby(split.index % FAMILIES).nunique() == 1).all()
    vectors = np.load(project.results / "dataset" / "embeddings.npy")
    assert (np.diff(vectors[:, 0]) > 0).all()
    np.testing.assert_allclose(vectors[split == "train"].mean(axis=0), 0, atol=1e-5)
