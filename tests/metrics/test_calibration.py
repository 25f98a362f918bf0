import numpy as np
import pytest
from scipy import sparse

from ontotail.metrics.calibration import calibration


@pytest.mark.parametrize(("aspects", "error"), [(None, 0.25), (np.array([0, 0, 1, 1]), 0)])
def test_an_aspect_with_no_annotation_can_count_as_unknown(aspects, error):
    truth = sparse.csr_array(np.array([[1, 0, 0, 0], [0, 0, 1, 0]], bool))
    blocks = [(slice(0, 2), np.full((2, 4), 0.5))]
    measured = next(calibration(blocks, truth, np.ones((2, 1)), aspects))
    assert measured.samples[0] == pytest.approx(error)
