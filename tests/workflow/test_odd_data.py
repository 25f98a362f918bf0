"""Data sets that leave some measure undefined, and file names that a shell would misread."""

import numpy as np
import pytest

from ontotail.errors import OntotailError
from ontotail.formats.tables import read_tsv
from ontotail.launch.config import resolve
from ontotail.launch.inputs import locate
from support.project import Project
from support.simulated import proteome, stanza, term, write_inputs


def test_no_rare_bin_a_namespace_with_no_label_and_no_test_positive(tmp_path):
    names = {"sequences": "-a $(touch x) 'q'.fa", "annotations": 'b"; `touch x`', "ontology": "*"}
    project = Project.create(
        tmp_path,
        models=["vote", "similarity_bayes"],
        data=names,
        labels={"min_positives": 30},
        split={"method": "file", "file": "--split"},
        search={"tool": "diamond"},
        two_stage={"shards": 1},
    )
    proteins = proteome().assign(split=np.repeat(["train", "valid", "test"], [90, 15, 15]))
    proteins.loc[proteins["split"] == "test", "term"] = term(99)
    proteins[["id", "split"]].to_csv(tmp_path / "--split", index=False)
    for kind, file in write_inputs(tmp_path, proteins).items():
        (tmp_path / file).rename(tmp_path / names[kind])
    with (tmp_path / "*").open("a") as obo:
        obo.write(stanza(99, namespace="molecular_function"))

    assert "Warning" not in project.run()
    assert not (tmp_path / "x").exists()
    binned, micro = (read_tsv(project.results / "tables" / f"{n}.tsv") for n in ("binned", "micro"))
    assert binned["value"].isna().all() and micro["value"].isna().all()
    assert "n/a" in (project.results / "report.html").read_text()


def test_files_that_are_refused_before_any_job(tmp_path):
    with pytest.raises(OntotailError, match="cannot take a path with"):
        locate(resolve({"data": {"ontology": "go{1}.obo"}}))
    with (tmp_path / "all.gaf").open("wb") as hollow:
        hollow.truncate(5_000_000_000)
    with pytest.raises(OntotailError, match="more than the limit of 4,000,000,000 bytes"):
        locate(resolve({"data": {"annotations": str(tmp_path / "all.gaf")}}))
