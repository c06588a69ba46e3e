"""BLEU over word ids, for the millions of hypotheses of a tuning run. A test holds it equal to sacrebleu."""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, kernel, row_of

ORDER = 4
LENGTH, REFERENCE_LENGTH, MATCHES, TOTALS = 0, 1, 2, 2 + ORDER
STATISTICS = 2 + 2 * ORDER


@kernel
def bleu_statistics(hypotheses: Ragged, reference: Array) -> Array:
    """(hypotheses, STATISTICS) float32, which add up over a corpus."""
    statistics = np.zeros((len(hypotheses.offsets) - 1, STATISTICS), np.float32)
    matched = np.empty((ORDER, len(reference)), np.bool_)
    for row in range(len(statistics)):
        words = row_of(hypotheses, row)
        statistics[row, LENGTH], statistics[row, REFERENCE_LENGTH] = len(words), len(reference)
        matched[:] = False
        for start in range(len(words)):
            longest = min(ORDER, len(words) - start)
            wanted = (1 << longest) - 1  # A bit for each length that has no match yet.
            for place in range(len(reference)):
                for extra in range(min(longest, len(reference) - place)):
                    if words[start + extra] != reference[place + extra]:
                        break
                    if wanted >> extra & 1 and not matched[extra, place]:
                        matched[extra, place] = True
                        wanted ^= 1 << extra
                        statistics[row, MATCHES + extra] += 1
            for extra in range(longest):
                statistics[row, TOTALS + extra] += 1
    return statistics


@helper
def bleu_of(statistics: Array) -> float:
    """From 0 to 1."""
    logarithm = min(0.0, 1 - statistics[REFERENCE_LENGTH] / statistics[LENGTH])
    for order in range(ORDER):
        if statistics[MATCHES + order] <= 0:
            return 0.0
        logarithm += np.log(statistics[MATCHES + order] / statistics[TOTALS + order]) / ORDER
    return float(np.exp(logarithm))


@kernel
def corpus_bleu(statistics: Array) -> float:
    """From 0 to 100, of summed float64 statistics."""
    return 100 * bleu_of(statistics)
