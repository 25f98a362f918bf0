"""Fitting a method in this process, as the `fit` step does."""

from dataclasses import replace

from ontotail.dataset import HELD_OUT
from ontotail.methods.predictor import Job, predictor_class
from ontotail.methods.registry import PROTEIN_METHODS


def fitted(dataset, job, methods=PROTEIN_METHODS):
    """The predictor, and its scores by split. `job` may be just a method's name."""
    job = Job(job, 0, {}) if isinstance(job, str) else job
    method = methods[job.model]
    dataset = replace(dataset, kinds=method.inputs)
    predictor = predictor_class(method.predictor).fit(dataset, job)
    scores = {
        split: predictor.held_out_scores(dataset, job, split).gathered() for split in HELD_OUT
    }
    return predictor, scores


def scores_of(dataset, job, methods=PROTEIN_METHODS):
    """Those of the test set."""
    return fitted(dataset, job, methods)[1]["test"].scores
