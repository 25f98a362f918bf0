"""`ontotail predict --format meds`: every label's score for new patients, in MEDS's form."""

from collections.abc import Iterable
from pathlib import Path

from ontotail.errors import OntotailError
from ontotail.prediction.model import Model
from ontotail.tasks.disease.meds_predictions import meds_table, write_meds
from ontotail.tasks.encoder import Block


def predict_meds(model: Model, blocks: Iterable[Block], path: Path, threshold: float) -> None:
    if "cohort" not in model.manifest:
        raise OntotailError("the meds format needs index dates, so it is for a model of patients")
    labels = model.donors.terms.index[: model.donors.vocabulary]
    tables = (
        meds_table(part.instances["index_date"], labels, scores[:, : len(labels)], None, threshold)
        for block in blocks
        for part, scores in model.score(block)
    )
    write_meds(path, tables)
