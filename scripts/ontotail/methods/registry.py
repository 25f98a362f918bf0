"""The names that `models` accepts. Each method is a module here with a `fit` function."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Method(NamedTuple):
    module: str
    title: str
    inputs: tuple[str, ...] = ()  # which of hits, sequences, embeddings and shards it reads
    network: str | None = None  # the config section of its network, if torch trains one
    members: tuple[str, ...] = ()  # methods whose scores it combines


_CNN = ("hits", "sequences"), "cnn"
_MLP = ("embeddings",), "mlp"

METHODS = {
    "blast": Method("transfer.best_hit", "Best hit", ("hits",)),
    "flat": Method("neural.cnn", "Flat", *_CNN),
    "weighted": Method("neural.cnn", "Weighted", *_CNN),
    "bayesian": Method("neural.cnn", "Bayesian", *_CNN),
    "similarity_bayes": Method(
        "two_stage.similarity_bayes", "Similarity Bayes (reconstructed)", ("hits",)
    ),
    "naive": Method("naive", "Naive"),
    "vote": Method("transfer.votes", "Bit-score vote", ("hits",)),
    "identity_vote": Method("transfer.votes", "Identity vote", ("hits",)),
    "embedding_knn": Method("transfer.embedding_knn", "Embedding neighbours", ("embeddings",)),
    "mlp_flat": Method("neural.mlp", "MLP, flat", *_MLP),
    "mlp_bayesian": Method("neural.mlp", "MLP, Bayesian", *_MLP),
    "mlp_ranking": Method("neural.mlp", "MLP, ranking loss", *_MLP),
    "chmcnn": Method("neural.mlp", "C-HMCNN (reimplemented)", *_MLP),
    "deepgoplus": Method("ensemble.blends", "DeepGOPlus (reimplemented)", members=("vote", "flat")),
    "interlabelgo": Method(
        "ensemble.blends",
        "InterLabelGO+ (reimplemented)",
        ("hits",),
        members=("identity_vote", "mlp_ranking"),
    ),
    "kernel": Method("transfer.kernel", "Kernel ridge", ("hits", "embeddings")),
    "profile_vote": Method("transfer.profile_vote", "Profile vote", ("hits", "embeddings")),
    "ensemble": Method(
        "ensemble.ensemble",
        "Ensemble",
        ("hits", "embeddings"),
        members=("mlp_flat", "mlp_bayesian"),
    ),
}

DISEASE_METHODS = {
    "logistic": Method("patients.logistic", "Logistic regression", ("shards",)),
    **{
        name: Method("patients.patient_net", METHODS[name].title, ("shards",), "patient_net")
        for name in ("flat", "weighted", "bayesian")
    },
}
TABLE_METHODS = {
    **{
        name: Method("neural.mlp", METHODS[name].title, *_MLP)
        for name in ("flat", "weighted", "bayesian")
    },
    **{
        name: METHODS[name]
        for name in ("naive", "embedding_knn", "mlp_ranking", "chmcnn", "kernel", "profile_vote")
    },
    "similarity_bayes": METHODS["similarity_bayes"]._replace(inputs=("embeddings",)),
    "forest": Method("transfer.forest", "Forest kernel", ("embeddings",)),
    "ensemble": METHODS["ensemble"]._replace(members=("flat", "bayesian", "forest")),
}
BY_TASK = {"protein": METHODS, "disease": DISEASE_METHODS, "table": TABLE_METHODS}


def with_members(models: Iterable[str], methods: Mapping[str, Method]) -> list[str]:
    """Every method that must be fitted for these."""
    names = (n for model in models for n in (*with_members(methods[model].members, methods), model))
    return list(dict.fromkeys(names))


def saved_method(models: Iterable[str]) -> str | None:
    """The one that a run leaves as its model."""
    return next((name for name in ("ensemble", "bayesian") if name in models), None)
