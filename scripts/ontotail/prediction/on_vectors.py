"""A saved network or ensemble on vectors, be they proteins' embeddings or a table's rows."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from ontotail.formats.files import read_npz
from ontotail.methods.donors import Donors, Queries
from ontotail.methods.ensemble.stacker import Ensemble
from ontotail.methods.neural import mlp
from ontotail.methods.neural.network import Batch, Network
from ontotail.methods.transfer.forest import Forest, Trees
from ontotail.methods.transfer.kernel import directions
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest


def trained(network: Network, folder: Path, name: str, device: torch.device) -> Network:
    network.load_state_dict(load_file(folder / f"{name}.safetensors"))
    return network.to(device).eval()


class OnVectors:
    def __init__(
        self, folder: Path, manifest: Manifest, donors: Donors, device: torch.device
    ) -> None:
        self._scaling, self._terms = read_npz(folder / "embedding.npz"), len(donors.terms)
        dag = Dag.from_edges(donors.terms.index[: manifest["vocabulary"]], donors.edges)
        carried = donors.carried[:, : len(dag)]
        self._members: list[Callable[[np.ndarray], np.ndarray]] = []
        for name, settings in manifest["networks"].items():
            network = mlp.build(name, settings, dag, carried[:0], manifest["width"])
            self._members.append(_scores_of(trained(network, folder, name, device)))
        if "forest.npz" in manifest["files"]:
            stored = read_npz(folder / "forest.npz")
            leaves = stored.pop("leaves")
            self._members.append(Forest(Trees(**stored), leaves, carried))
        self._ensemble = Ensemble(donors, manifest["stacker"]) if "stacker" in manifest else None
        self._blend = np.array(manifest.get("blend"))

    def __call__(self, vectors: np.ndarray, queries: Queries) -> np.ndarray:
        """Instances x the donors' terms. `queries` holds the instances' hits."""
        vectors = (vectors - self._scaling["mean"]) / self._scaling["spread"]
        members = [member(vectors) for member in self._members]
        if not self._ensemble:
            return np.pad(members[0], [(0, 0), (0, self._terms - members[0].shape[1])])
        queries = replace(queries, vectors=directions(vectors, self._scaling["axes"]))
        inputs = self._ensemble.inputs(self._ensemble.stacked(queries), members)
        return self._ensemble.scores(inputs, self._blend)


def _scores_of(network: Network) -> Callable[[np.ndarray], np.ndarray]:
    return torch.no_grad()(lambda x: network(Batch(x, torch.empty(0), None)).cpu().numpy())
