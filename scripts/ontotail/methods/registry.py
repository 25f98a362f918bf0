"""The names that `models` accepts, for each task."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Method(NamedTuple):
    predictor: str  # its class, as a path from this folder
    title: str
    inputs: tuple[str, ...] = ()  # the fields of `Inputs` that it reads, or "shards" for `bags`
    network: str | None = None  # the config section of its network, if torch trains one
    members: tuple[str, ...] = ()  # the methods whose scores it combines
    settings: tuple[str, ...] = ()  # keys or sections of config.yaml that it is given

    @property
    def module(self) -> str:
        return f"methods.{self.predictor.rpartition('.')[0]}"


_HEADS = {"flat": "Flat", "weighted": "Weighted", "bayesian": "Bayesian"}
_HITS, _VECTORS, _KERNEL = ("hits",), ("vectors",), ("hits", "directions")
_NEIGHBOUR = ("search.neighbour_evalue",)
_CNN = (*_NEIGHBOUR, "cnn.label_bias", "cnn.neighbour_weight", "cnn.adam_epsilon")


def _mlp(title: str) -> Method:
    return Method("neural.mlp.OnVectors", title, _VECTORS, "mlp")


PROTEIN_METHODS = {
    "blast": Method("transfer.best_hit.BestHit", "Best hit", _HITS, settings=_NEIGHBOUR),
    **{
        name: Method("neural.cnn.OnSequences", title, ("hits", "sequences"), "cnn", (), _CNN)
        for name, title in _HEADS.items()
    },
    "similarity_bayes": Method(
        "two_stage.similarity_bayes.SimilarityBayes", "Similarity Bayes (reconstructed)", _HITS
    ),
    "naive": Method("naive.Naive", "Naive"),
    "vote": Method("transfer.votes.Vote", "Bit-score vote", _HITS),
    "identity_vote": Method("transfer.votes.Vote", "Identity vote", _HITS),
    "embedding_knn": Method("transfer.embedding_knn.Neighbours", "Embedding neighbours", _VECTORS),
    "mlp_flat": _mlp("MLP, flat"),
    "mlp_bayesian": _mlp("MLP, Bayesian"),
    "mlp_ranking": _mlp("MLP, ranking loss"),
    "chmcnn": _mlp("C-HMCNN (reimplemented)"),
    "deepgoplus": Method(
        "ensemble.blends.DeepGoPlus", "DeepGOPlus (reimplemented)", members=("vote", "flat")
    ),
    "interlabelgo": Method(
        "ensemble.blends.InterLabelGo",
        "InterLabelGO+ (reimplemented)",
        _HITS,
        members=("identity_vote", "mlp_ranking"),
    ),
    "kernel": Method("transfer.kernel.KernelRidge", "Kernel ridge", _KERNEL),
    "profile_vote": Method("transfer.profile_vote.ProfileVote", "Profile vote", _KERNEL),
    "ensemble": Method(
        "ensemble.ensemble.Ensemble", "Ensemble", _KERNEL, members=("mlp_flat", "mlp_bayesian")
    ),
    "clade_vote": Method(
        "species.clade_vote.CladeVote", "Vote with a clade prior", ("hits", "taxa")
    ),
    "cross_species": Method(
        "species.cross_species.CrossSpecies",
        "Cross-species ensemble",
        ("hits", "inferred_hits", "directions", "sequences", "taxa"),
    ),
}

DISEASE_METHODS = {
    "logistic": Method(
        "patients.logistic.Logistic", "Logistic regression", ("shards",), settings=("logistic",)
    ),
    **{
        name: Method("patients.patient_net.OnHistories", title, ("shards",), "patient_net")
        for name, title in _HEADS.items()
    },
    "boosting": Method("patients.boosting.Boosting", "Gradient boosting", ("shards",)),
    "ensemble": Method(
        "patients.ensemble.PatientEnsemble",
        "Ensemble",
        ("shards",),
        members=("logistic", "bayesian"),
    ),
}

_SHARED = PROTEIN_METHODS
TABLE_METHODS = {
    **{name: _mlp(title) for name, title in _HEADS.items()},
    **{name: _SHARED[name] for name in ("naive", "embedding_knn", "mlp_ranking", "chmcnn")},
    "kernel": _SHARED["kernel"]._replace(inputs=("directions",)),
    "profile_vote": _SHARED["profile_vote"]._replace(inputs=("directions",)),
    "similarity_bayes": _SHARED["similarity_bayes"]._replace(
        predictor="two_stage.similarity_bayes.CorrelationBayes", inputs=_VECTORS
    ),
    "forest": Method("transfer.forest.Forest", "Forest kernel", _VECTORS),
    "ensemble": _SHARED["ensemble"]._replace(
        inputs=("directions",), members=("flat", "bayesian", "forest")
    ),
}
BY_TASK = {"protein": PROTEIN_METHODS, "disease": DISEASE_METHODS, "table": TABLE_METHODS}


def with_members(models: Iterable[str], methods: Mapping[str, Method]) -> list[str]:
    """Every method that must be fitted for these."""
    names = (n for model in models for n in (*with_members(methods[model].members, methods), model))
    return list(dict.fromkeys(names))


def input_kinds(models: Iterable[str], methods: Mapping[str, Method]) -> list[str]:
    """Every kind of input that these methods and their members read."""
    return sorted({kind for name in with_members(models, methods) for kind in methods[name].inputs})


def saved_method(models: list[str], chosen: str | None = None) -> str:
    """The method that a run leaves as its model: `model.method`, or else the best of `models`."""
    preferred = (name for name in ("cross_species", "ensemble", "bayesian") if name in models)
    return chosen or next(preferred, models[-1])
