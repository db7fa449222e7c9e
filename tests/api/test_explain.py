import numpy as np
import pytest

import faceviz


def test_each_breakdown_sums_to_the_score(embeddings):
    _, rows = embeddings
    model = faceviz.JointBayesian().fit(rows, np.arange(len(rows)) // 4)
    parts, swapped = model.explain(rows[0], rows[9]), model.explain(rows[9], rows[0])
    assert parts.score == pytest.approx(model.score_pairs(rows[0], rows[9])[0], rel=1e-12)
    assert sum(parts.terms.values()) == parts.score
    assert parts.by_direction.sum() == pytest.approx(parts.score, rel=1e-12)
    assert list(parts.terms) == ["gallery", "probe", "cross", "constant"]
    assert parts.terms["gallery"] == swapped.terms["probe"]
    assert model.explain(model.mean_, rows[9]).terms["gallery"] == pytest.approx(0)
    with pytest.raises(faceviz.InputError, match="b has 2 rows"):
        model.explain(rows[0], rows[:2])
