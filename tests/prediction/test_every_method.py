"""Every method of every task can be the saved one, and then predicts what was evaluated."""

import json
import re
import shutil
import tarfile

import numpy as np
import pytest
import yaml

import ontotail
from disease.test_workflow import claims  # noqa: F401
from ontotail.cli.main import step
from ontotail.errors import OntotailError
from ontotail.formats.files import read_json, write_npz
from ontotail.formats.tables import write_parquet
from ontotail.inputs import no_hits
from ontotail.launch.config import overlay, resolve
from ontotail.launch.jobs import job
from ontotail.launch.paths import WORKFLOW
from ontotail.methods import transfer
from ontotail.methods.ensemble import stacker
from ontotail.methods.registry import BY_TASK, Method, with_members
from ontotail.scores import Scores
from ontotail.tasks.summary import Summary
from support.server import Reply
from table.test_workflow import run as samples  # noqa: F401

# For each task: the fixture with a finished run, its instances, and the options of `predict`.
RUNS = {
    "protein": ("best", "in.fasta", {"taxon": 4932}),
    "table": ("samples", "x.csv", {}),
    "disease": ("claims", "e.csv", {"index_date": "2015-01-01"}),
}
_ENCODER_FILES = ("esm", "scaling.npz", "encoding.json", "features.json", "hierarchy.parquet")
_SETTINGS = ("version", "task", "seed", "split", "labels", "search", "embeddings", "residues")
_SETTINGS += ("identical_donor_score", "simulated", "cohort", "fast", "fast_inferred_mode")


class Bench:
    """Calls the workflow's own steps on a copy of a run's data set, in this process."""

    def __init__(self, run, folder, source, options):
        self.run, self.folder = run, folder
        shutil.copytree(run.results / "dataset", folder / "dataset")
        write_parquet(folder / "dataset" / "inferred_hits.parquet", no_hits())
        write_npz(folder / "dataset" / "inferred.npz", twin=np.empty(0, int))
        self.settings = yaml.safe_load((run.folder / "my.yaml").read_text())
        model = ontotail.Model(run.results / "model", threads=1)
        self.manifest, self._source, self._options = model.manifest, run.folder / source, options
        self._blocks = None

    def fit(self, name, **settings):
        small = {"models": [name], "evaluate": {"refit": False}, "two_stage": {"models": None}}
        small |= {"train": {"max_epochs": 2}, **settings}
        config, folder = resolve(overlay(self.settings, small)), self.folder
        methods = BY_TASK[config["task"]]
        for one in with_members([name], methods):
            if not (record := folder / "training" / f"{one}.json").exists():
                members = [path for m in methods[one].members for path in self.scores(m)]
                told = json.dumps(job(config, None, one, 0))
                options = "--record", record, "--scores", *self.scores(one), "--members", *members
                call("fit", "--dataset", folder / "dataset", "--job", told, *options)

    def scores(self, name):
        return [self.folder / "scores" / f"{name}.{split}.npz" for split in ("valid", "test")]

    def saved(self, name):
        folder, first = self.folder / name, self.run.results / "model"
        files = [path for path in first.iterdir() if path.name in _ENCODER_FILES]
        files += first.glob("taxon*")
        settings = {key: value for key, value in self.manifest.items() if key in _SETTINGS}
        settings |= {"method": name, "refit": False, "trained_on_valid": False}
        call(
            *("model", "--evaluated", self.folder, "--trained", self.folder, "--folder", folder),
            *("--scores", self.scores(name)[0], "--settings", json.dumps(settings)),
            *("--files", json.dumps({path.name: str(path) for path in files})),
            *(
                part
                for path in self.run.results.glob("search/*/version.txt")
                for part in ("--aligner", path)
            ),
        )
        return ontotail.Model(folder, threads=1)

    def assert_predicts_what_was_evaluated(self, name):
        model, evaluated = self.saved(name), Scores.load(self.scores(name)[1])
        # The inputs do not depend on the method, so the aligner runs once.
        self._blocks = self._blocks or list(model.blocks(self._source, Summary(), **self._options))
        parts = [part for block in self._blocks for part in model.score(block)]
        ids = np.concatenate([block.instances.index for block, _ in parts])
        scores = np.vstack([values for _, values in parts])
        rows = [list(ids).index(one) for one in evaluated.ids]
        assert list(model.terms.index[: len(evaluated.labels)]) == list(evaluated.labels)
        assert evaluated.scores.std() > 0
        np.testing.assert_allclose(
            scores[rows, : len(evaluated.labels)], evaluated.scores, atol=2e-5
        )


def call(*arguments):
    assert step([*map(str, arguments)]) == 0


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    return {}


@pytest.fixture
def bench_of(benches, request, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(stacker, "_STEPS", 20)

    def bench(task):
        if task not in benches:
            fixture, *others = RUNS[task]
            run = request.getfixturevalue(fixture)
            benches[task] = Bench(run, tmp_path_factory.mktemp(task), *others)
        return benches[task]

    return bench


@pytest.mark.parametrize(("task", "name"), [(t, name) for t in BY_TASK for name in BY_TASK[t]])
def test_predict_gives_exactly_the_evaluated_scores(bench_of, task, name):
    bench = bench_of(task)
    bench.fit(name)
    bench.assert_predicts_what_was_evaluated(name)


def test_the_worked_example_of_a_new_method(bench_of, monkeypatch, tmp_path, capsys):
    text = (WORKFLOW / "docs" / "development.md").read_text()
    module, line, settings = re.findall(r"```\w+\n(.*?)```", text, re.S)
    (tmp_path / "top_hits.py").write_text(module)
    monkeypatch.setattr(transfer, "__path__", [*transfer.__path__, str(tmp_path)])
    monkeypatch.setattr(
        "ontotail.launch.jobs.fingerprint", lambda *modules: ""
    )  # reads the library
    monkeypatch.setitem(BY_TASK["protein"], *eval(f"{{{line}}}", {"Method": Method}).popitem())
    bench = bench_of("protein")
    with pytest.raises(AssertionError):
        bench.fit("top_hits", methods={"top_hits": {"hits": "five"}})
    assert "methods.top_hits.hits: must be a number" in capsys.readouterr().err
    bench.fit("top_hits", **yaml.safe_load(settings))
    assert read_json(bench.folder / "training" / "top_hits.json")["settings"] == {"hits": 5}
    assert {0.2, 0.4} & set(
        Scores.load(bench.scores("top_hits")[1]).scores.astype(float).round(3).ravel()
    )
    bench.assert_predicts_what_was_evaluated("top_hits")


def test_by_default_every_annotated_protein_is_a_donor_and_no_network_is_retrained(best):
    model = ontotail.Model(best.results / "model", threads=1)
    assert (~model.donors.instances["reference"]).sum() == 120
    saved, trained = (
        (best.results / folder / "mlp_flat.safetensors").read_bytes()
        for folder in ("model/predictors", "training")
    )
    assert saved == trained
    # A new donor's vector is scaled as the predictor's own inputs are.
    (block,) = model.blocks(best.folder / "in.fasta", Summary())
    rows = model.donors.instances.index.get_indexer(block.instances.index)
    np.testing.assert_allclose(
        model.donors.inputs.directions[rows], block.inputs.directions, atol=1e-3
    )


def test_a_model_opens_from_an_archive_or_a_url(request, server, tmp_path, monkeypatch):
    run = request.getfixturevalue("samples")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder, rows = run.results / "model", run.folder / "x.csv"
    zipped = shutil.make_archive(tmp_path / "model", "zip", folder)
    with tarfile.open(packed := tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(folder, "my lab/model")
    server.replies["/model"] = [Reply(packed.read_bytes())]
    expected = ontotail.Model(folder).scores(rows)
    for source in (zipped, f"{server.url}/model"):
        assert ontotail.Model(source).scores(rows).equals(expected)

    packed.write_bytes(packed.read_bytes()[:5000])
    for source, message in ((packed, "cannot be unpacked"), (rows, "nor a zip or tar archive")):
        with pytest.raises(OntotailError, match=message):
            ontotail.Model(source)


def test_a_hub_name_is_fetched_but_a_mistyped_path_is_not(request, monkeypatch):
    asked, folder = [], request.getfixturevalue("samples").results / "model"
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda name: asked.append(name) or folder
    )
    assert len(ontotail.Model("my-lab/my-model").terms)
    with pytest.raises(OntotailError, match="is not a folder"):
        ontotail.Model("results/modle")
    assert asked == ["my-lab/my-model"]
