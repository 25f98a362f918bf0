"""What sets the tasks apart. Elsewhere, the task's name is only a key to tables like this."""

from typing import NamedTuple

ARFF_FILES, TABLE_FILES = ("train", "valid", "test"), ("features", "annotations", "ontology")
PROTEIN_FILES = ("sequences", "annotations", "ontology", "later_annotations", "embeddings")
_SPECIES = ("references", "taxonomy", "taxon_constraints", "inferred")


class Task(NamedTuple):
    data: tuple[str, ...]  # the keys under `data` that it reads
    needs: tuple[tuple[str, ...], ...]  # exactly one of these sets of keys must be given, if any
    splits: tuple[str, ...]
    settings: tuple[str, ...]  # those of `Config.used` that it can honour
    aligned: bool = False  # whether its instances are searched against each other
    sharded: bool = False  # whether its data set is too large to hold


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
