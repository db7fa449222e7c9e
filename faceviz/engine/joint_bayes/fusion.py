"""Weighing several descriptors' scores into one."""

import numpy as np

from faceviz.engine.arrays import Bools, Floats


def svm_weights(scores: Floats, same: Bools) -> tuple[Floats, float]:
    """A linear SVM's weights (parts,) and bias, from pairs' scores (pairs, parts)."""
    from sklearn.svm import LinearSVC

    centre, deviations = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-12)
    # The parts are strongly correlated: a small C keeps their weights near each other.
    svm = LinearSVC(C=1e-3, dual=False).fit((scores - centre) / deviations, same)
    weights = svm.coef_[0] / deviations
    return weights, float(svm.intercept_[0] - centre @ weights)


def calibrated_weights(scores: Floats, same: Bools) -> tuple[Floats, float]:
    """The SVM's weights and bias, stretched and shifted so that the fused score is again a log-likelihood ratio."""
    from sklearn.linear_model import LogisticRegression

    weights, _ = svm_weights(scores, same)
    weights /= max(float((scores @ weights).std()), 1e-12)
    logistic = LogisticRegression(class_weight="balanced").fit((scores @ weights)[:, None], same)
    return weights * logistic.coef_[0, 0], float(logistic.intercept_[0])
