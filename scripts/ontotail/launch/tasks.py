"""What sets the tasks apart. Elsewhere, the task's name is only a key to tables like this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

ARFF_FILES, TABLE_FILES = ("train", "valid", "test"), ("features", "annotations", "ontology")
PROTEIN_FILES = ("sequences", "annotations", "ontology", "later_annotations", "embeddings")
_SPECIES = ("references", "taxonomy", "taxon_constraints", "inferred")
_NOT_ONE_FILE = ("references", "inferred", "hierarchies", "simulated_patients")


class Task(NamedTuple):
    data: tuple[str, ...]  # the keys under `data` that it reads
    needs: tuple[tuple[str, ...], ...]  # exactly one of these sets of keys must be given, if any
    splits: tuple[str, ...]  # the values of split.method that it supports
    settings: tuple[str, ...]  # the optional settings that it supports: see `Config.used`
    aligned: bool = False  # whether its instances are sequences, aligned to each other
    sharded: bool = False  # whether its data set is kept in shards, being too large for memory


TASKS = {
    "protein": Task(
        (*PROTEIN_FILES, *_SPECIES),
        (),
        ("random", "homology", "temporal", "species", "file"),
        ("external", "model.refit: true", "predict.proteomes", "download.all_species"),
        aligned=True,
    ),
    "disease": Task(
        ("events", "simulated_patients", "index_dates", "hierarchies"),
        (("events",), ("simulated_patients",)),
        ("random", "file"),
        ("cohort.labels",),
        sharded=True,
    ),
    "table": Task(
        (*TABLE_FILES, *ARFF_FILES),
        (TABLE_FILES, ARFF_FILES),
        ("random", "file"),
        (
            "external",
            "model.refit: true",
            "evaluate.refit",
            "labels.roots: false",
            "labels.min_positives: 0",
        ),
    ),
}


def input_settings(config: Mapping[str, Any]) -> dict[str, tuple[str, Any, Any]]:
    """Where the config names each kind of input file: (the section's name, the section, the key).

    The config may be an earlier release's, which lacks some sections.
    """
    data, external, predict = config["data"], config["external"], config.get("predict", {})
    proteomes, inferred = predict.get("proteomes", {}), data.get("inferred") or {}
    hierarchies = data.get("hierarchies", ())
    unused = (*_NOT_ONE_FILE, *(TABLE_FILES if data.get("train") else ARFF_FILES))
    files = [key for key in TASKS[config["task"]].data if key in data and key not in unused]
    return {
        **{key: ("data", data, key) for key in files},
        **{
            f"reference{number}-{key}": ("data.references", reference, key)
            for number, reference in enumerate(data.get("references", ()), 1)
            for key in ("sequences", "annotations")
        },
        **{f"inferred-{key}": ("data.inferred", inferred, key) for key in inferred},
        **{
            f"hierarchy{n + 1}": ("data.hierarchies", hierarchies, n)
            for n in range(len(hierarchies))
        },
        "split": ("split", config["split"], "file"),
        **{f"scores-{name}": ("external", external, name) for name in external},
        **{f"proteome-{name}": ("predict.proteomes", proteomes, name) for name in proteomes},
        "proteome_embeddings": ("predict", predict, "embeddings"),
    }
