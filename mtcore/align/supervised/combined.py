"""The matrix CRF and the sequence CRFs together. They err differently, so their mean beats either.

The weights are the matrix's, followed by the sequences'.
"""

import numpy as np

from mtcore.align.supervised import matrix, sequence
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.training import Job
from mtcore.base.arrays import Array

_MATRIX_SHARE = 2 / 3


def fit(job: Job) -> Array:
    return np.append(matrix.fit(job.share(0.6)), sequence.fit_directions(job.share(0.4)))


def choose(features: Features, weights: Array) -> Array:
    by_matrix = matrix.beliefs(features, weights[: features.size])
    by_sequence = sequence.beliefs(features, weights[features.size :])
    return np.asarray(_MATRIX_SHARE * by_matrix + (1 - _MATRIX_SHARE) * by_sequence > matrix.THRESHOLD)
