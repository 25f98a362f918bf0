"""What readers see in place of the names used in files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ontotail.launch.code import VERSION
from ontotail.methods.registry import BY_TASK

METRIC_NAMES = {
    "auroc": "AUROC",
    "ap": "Average precision",
    "rare_ap": "Average precision, rare labels",
    "rarest_ap": "Average precision, 5–10 training positives",
    "fmax": "Fmax",
    "weighted_fmax": "Weighted Fmax",
    "smin": "Smin",
    "coverage": "Coverage",
    "ece": "Calibration error",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "inconsistent": "Inconsistent calls",
    "threshold": "Threshold",
    "optimal": "Share proven optimal",
    "time_limit_hits": "Hit the time limit",
}
STAGE_NAMES = {
    "raw": "Raw calls",
    "propagated": "Propagated upwards",
    "map": "MAP (Stage II)",
    "marginals": "Marginals (Stage II)",
    "scores": "Scores",
    "rates": "Local precision rates",
}
DESCRIPTIONS = {
    "blast": "copies the terms of the best alignment hit",
    "flat": "a network that predicts each term on its own, with no use of the ontology",
    "weighted": "the flat network, with a greater weight on the loss of rare terms",
    "bayesian": "a network that predicts each term given its parents, and multiplies down the "
    "ontology",
    "similarity_bayes": "multiplies a term's prior odds by a likelihood ratio for each similar "
    "instance that has it",
    "naive": "gives every instance each term's frequency in the training set",
    "vote": "a term's share of the alignment hits' bit scores",
    "identity_vote": "a vote of the alignment hits, weighted by bit score and identity",
    "embedding_knn": "a vote of the training instances whose vectors are nearest",
    "mlp_flat": "a network on language-model embeddings that predicts each term on its own",
    "mlp_bayesian": "a network on language-model embeddings that predicts each term given its "
    "parents",
    "mlp_ranking": "a network on vectors, trained to rank true terms above false ones",
    "chmcnn": "a network in which a term scores at least as high as any of its descendants",
    "deepgoplus": "a blend of the bit-score vote and the flat network",
    "interlabelgo": "a blend of the identity vote and the ranking network, weighted by identity",
    "kernel": "ridge regression on each instance's similarity to the training instances",
    "profile_vote": "a vote of the training instances whose predicted terms are most alike",
    "forest": "weights the training instances by how often a random forest puts them in one leaf",
    "logistic": "one logistic regression for each code",
    "clade_vote": "0.6 × the identity vote + 0.4 × the term's frequency in the organism's clade",
    "cross_species": "homologues' votes weighted by relatedness, clade priors and a protein "
    "language model, combined by a model that was fitted on held-out organisms",
    "boosting": "gradient-boosted trees (LightGBM)",
    "ensemble": "a model, fitted on validation data, that weighs several methods' evidence for "
    "each term",
}


class TaskWords(NamedTuple):
    title: str
    instance: str
    new_input: str  # the rest of a `predict` command, after the model


_WORDS = {
    "protein": TaskWords(
        "Ontology terms from protein sequence", "protein", "proteins.fasta -o calls.html"
    ),
    "disease": TaskWords(
        "Future {title} codes from patient history",
        "patient",
        "events.csv --index-date YYYY-MM-DD -o calls.tsv",
    ),
    "table": TaskWords(
        "Ontology terms from a table of features", "instance", "features.csv -o calls.tsv"
    ),
}


@dataclass(frozen=True)
class Names:
    """What a run calls its models (`report.names`), and which is its focus (`report.focus`)."""

    given: Mapping[str, str] = field(default_factory=dict)
    chosen: str | None = None
    instance: str = "instance"  # or protein, or patient

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Names:
        """From a run's config. One of 0.3.0 has neither `report.names` nor `report.focus`."""
        report = config["report"]
        return cls(report.get("names", {}), report.get("focus"), task_words(config).instance)

    def __call__(self, model: str) -> str:
        return self.given.get(model) or model_name(model)

    def focus(self, models: Iterable[str]) -> str:
        return self.chosen or list(models)[-1]


def model_name(model: str) -> str:
    return next((known[model].title for known in BY_TASK.values() if model in known), model)


def about_model(manifest: Mapping[str, Any]) -> dict[str, str]:
    """What each page and GAF says of where its calls came from."""
    trained = f"trained by ontotail {manifest['version']}, checksum {manifest['sha256'][:12]}"
    return {
        "version": VERSION,
        "model": f"{model_name(manifest['method'])} ({trained})",
        "ontology": release_name(manifest["inputs"].get("ontology", {}).get("release")),
    }


def release_name(release: str | None) -> str:
    """GO writes its date as `releases/2019-01-27`."""
    return (release or "not stated").rpartition("releases/")[2]


def task_words(config: Mapping[str, Any]) -> TaskWords:
    return _WORDS[config["task"]]


def data_note(config: Mapping[str, Any]) -> str:
    """The footnote of every figure: whether the data are simulated, or include references."""
    data = config["data"]
    if data["simulated_patients"]:
        return "Simulated claims"
    if data["events"] or data["features"] or data["train"]:
        return ""
    return f"{'With' if data.get('references') else 'No'} reference proteomes"


def split_name(config: Mapping[str, Any]) -> str:
    """The kind of split. ARFF files bring their own, whatever split.method says."""
    return "file" if config["data"]["train"] else str(config["split"]["method"])
