"""The donors of a saved model."""

from dataclasses import replace

import numpy as np

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.donors import Donors
from ontotail.formats.files import read_npz
from ontotail.inputs import directions


def all_as_donors(trained: Dataset, everyone: Dataset) -> Donors:
    """Make every annotated instance a donor, for predictors that were fitted on `trained`.

    The terms keep their columns, and terms that only the new donors have are appended. Vectors are
    scaled as in `trained`.
    """
    everyone, first = everyone.training_on(*HELD_OUT), trained.donors
    terms = first.terms.index.append(everyone.donor_terms.difference(first.terms.index))
    donors = everyone.donors_of(everyone.training_rows, terms, first.vocabulary)
    if everyone.folder == trained.folder or not {"vectors", "directions"} & {*trained.kinds}:
        return donors
    theirs, ours = (read_npz(dataset.folder / "scaling.npz") for dataset in (everyone, trained))
    vectors = np.load(everyone.folder / "embeddings.npy")
    vectors *= theirs["spread"] / ours["spread"]
    vectors += (theirs["mean"] - ours["mean"]) / ours["spread"]
    inputs = replace(donors.inputs, vectors=vectors, directions=directions(vectors, ours["axes"]))
    return replace(donors, inputs=inputs)
