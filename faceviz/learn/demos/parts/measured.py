"""Figures of docs/results.md that lessons quote, in per cent. They were measured on photos that cannot be shipped."""

GROUPS_CREDIT = "Measured on the London Set, with DeBruine and Jones's own labels."
PEOPLE = {"Black": 13, "East Asian": 9, "West Asian": 10, "White": 69}
# The strangers and the genuine pairs that are called `same`, by the probe's view and by what judges them.
GROUPS: dict[str, dict[str, dict[str, tuple[float, float]]]] = {
    "Black": {
        "smiling": {"score": (99.4, 100), "verdict": (1.3, 100)},
        "three-quarter": {"score": (68.9, 100), "verdict": (1.3, 46.2)},
    },
    "East Asian": {
        "smiling": {"score": (80.6, 100), "verdict": (11.1, 100)},
        "three-quarter": {"score": (9.0, 100), "verdict": (4.2, 88.9)},
    },
    "West Asian": {
        "smiling": {"score": (63.3, 100), "verdict": (4.4, 100)},
        "three-quarter": {"score": (4.4, 95.0), "verdict": (3.9, 80.0)},
    },
    "White": {
        "smiling": {"score": (55.1, 100), "verdict": (0.9, 100)},
        "three-quarter": {"score": (4.3, 99.3), "verdict": (1.9, 81.2)},
    },
}

NETWORK_CREDIT = "Measured with InsightFace's MobileFaceNet. Your network will differ."
EQUAL_ERRORS = {
    "frontal": {"wiam": 28.6, "joint_bayes": 8.8, "fisher": 6.0, "network": 1.6, "network_fusion": 1.3},
    "profile": {"wiam": 39.8, "joint_bayes": 34.8, "fisher": 15.0, "network": 10.3, "network_fusion": 5.4},
}
# The strangers that a model with the network calls `same`, by its raw score and by its verdict.
NETWORK_STRANGERS = {
    "Clean, frontal": (0.9, 0.0),
    "Both grainy": (40.9, 0.0),
    "Both through a fisheye lens": (31.6, 5.2),
    "London, black, smiling": (41.0, 1.9),
    "London, white, smiling": (5.3, 0.0),
}
