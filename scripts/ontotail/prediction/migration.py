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
    """In format 3, the cross-species ensemble embedded every protein, however close its hits."""
    for source in files_in(old):
        target = new / source.relative_to(old)
        target.parent.mkdir(exist_ok=True, parents=True)
        if source.name == "cross_species.json" and manifest["format"] == 3:
            write_json(target, read_json(source) | {"settings": {"embed_below_identity": 2}})
        else:
            target.symlink_to(source.absolute())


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
