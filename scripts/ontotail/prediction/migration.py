"""Models of earlier formats, rewritten as the current one. No other module knows them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file
from scipy import sparse

from ontotail.checksums import files_in
from ontotail.donors import Donors
from ontotail.formats.files import read_json, read_npz, write_json
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Predictor
from ontotail.prediction.manifest import FORMAT, Manifest

_MLP_OF_FORMAT_1 = {"hidden_layers": 1, "input_keep_probability": None}
_COPIED = {"embedding.npz": "scaling.npz"} | {n: n for n in ("encoding.json", "hierarchy.parquet")}


def migrate(old: Path, manifest: Manifest, new: Path) -> Manifest:
    """Write the model in `old` into the empty folder `new`, and return its manifest."""
    if manifest["format"] < 3:
        manifest = _from_format_1_or_2(old, manifest, new)
    else:
        _from_format_3_or_4(old, manifest, new)
    added = {"fast": False, "default_precision": 0, "least_scores": {}}
    added["fast_inferred_mode"] = "faster"  # the same search as without --fast
    return added | manifest | {"format": FORMAT}


def _from_format_3_or_4(old: Path, manifest: Manifest, new: Path) -> None:
    """Rewrite the predictors that have changed, and link the other files."""
    if manifest["format"] == 3 and manifest["method"] == "cross_species":
        # It embedded every protein, however close its hits.
        name, settings = "predictors/cross_species.json", {"embed_below_identity": 2}
        write_json(new / name, read_json(old / name) | {"settings": settings})
    if (manifest["format"], manifest["task"], manifest["method"]) == (3, "disease", "ensemble"):
        _patient_ensemble(old).save(new / "predictors")
    for source in files_in(old):
        if not (target := new / source.relative_to(old)).exists():
            target.parent.mkdir(exist_ok=True, parents=True)
            target.symlink_to(source.absolute())


def _patient_ensemble(old: Path) -> Predictor:
    """In format 3 it had no co-occurrence and no recurrence, so both get weights of zero."""
    ensemble = Predictor.load(old / "predictors", "ensemble", Donors.load(old))
    labels, state = ensemble.donors.vocabulary, ensemble.state
    shapes = {
        "code_factors": (0, 0),
        "label_factors": (0, labels),
        "feature_weights": (len(state["stacker"]["features"]),),
        "label_biases": (labels,),
        "code_weights": (read_json(old / "predictors" / "bayesian.json")["features"],),
    }
    ensemble.arrays |= {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    ensemble.arrays["codes"] = np.arange(0)
    state["blend"] = np.pad(np.reshape(state["blend"], (3, -1)), [(0, 0), (0, 2)]).ravel().tolist()
    return ensemble


def _from_format_1_or_2(old: Path, manifest: Manifest, new: Path) -> Manifest:
    donors, files = _donors(old, manifest), manifest["files"]
    donors.save(new, ("hits", "directions"))
    for name in _COPIED.keys() & files:
        shutil.copyfile(old / name, new / _COPIED[name])
    if (old / "esm").is_dir():
        _copy_esm(old / "esm", new / "esm")

    sizes = {"features": manifest.get("width")}
    if "features.parquet" in files:
        features = list(pd.read_parquet(old / "features.parquet").index)
        write_json(new / "features.json", {"features": features})
        sizes = {"features": len(features), "bags": len(manifest["cohort"]["history_months"]) + 1}
    for name, settings in manifest["networks"].items():
        state = {"settings": _MLP_OF_FORMAT_1 | settings, **sizes}
        Predictor(name, donors, state, load_file(old / f"{name}.safetensors")).save(
            new / "predictors"
        )
    if "forest.npz" in files:
        arrays = read_npz(old / "forest.npz")
        arrays["leaves"] = arrays["leaves"].indices.reshape(len(donors), -1)
        Predictor("forest", donors, {"settings": {}}, arrays).save(new / "predictors")
    if "stacker" in manifest:
        state = {"settings": {}, "stacker": manifest["stacker"], "blend": manifest["blend"]}
        Predictor("ensemble", donors, state).save(new / "predictors")

    # These models left a protein that is identical to a donor with the predictor's own scores.
    added = {"embeddings": None, "residues": None, "identical_donor_score": 0}
    if "search" in manifest:
        manifest["search"]["cap"] = None
    return added | manifest


def _donors(old: Path, manifest: Manifest) -> Donors:
    terms, edges = (pd.read_parquet(old / f"{name}.parquet") for name in ("terms", "edges"))
    vocabulary = manifest.get("vocabulary", len(terms))
    if "donors.npz" not in manifest["files"]:  # a model of patients
        nobody, carried = (
            pd.DataFrame({"reference": []}),
            sparse.csr_array((0, len(terms)), dtype=bool),
        )
        inputs = Inputs(np.arange(0), directions=np.empty((0, 0)))
        return Donors(nobody, terms, edges, vocabulary, carried, inputs, old)
    instances, hits = (pd.read_parquet(old / f"{name}.parquet") for name in ("donors", "hits"))
    stored = read_npz(old / "donors.npz")
    inputs = Inputs(np.arange(len(instances)), hits, directions=stored["vectors"])
    return Donors(instances, terms, edges, vocabulary, stored["carried"], inputs, old)


def _copy_esm(old: Path, new: Path) -> None:
    """Without the stored rotary frequencies: these models computed them by the formula."""
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*.safetensors"))
    new.chmod(0o700)
    for path in old.glob("*.safetensors"):
        weights = load_file(path)
        save_file({k: v for k, v in weights.items() if not k.endswith("inv_freq")}, new / path.name)
