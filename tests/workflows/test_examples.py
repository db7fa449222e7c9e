import numpy as np

from faceviz.workflows import examples


def test_the_shipped_opening_pair_is_what_the_renderer_draws(monkeypatch):
    """If this fails after a change to the heads, run `python -m training.opening_pair`."""
    shipped = examples.example(genuine=True, number=0, rendered=True)
    monkeypatch.setattr(examples, "OPENING_PAIR", {})
    drawn = examples.example(genuine=True, number=0, rendered=True)
    for ours, fresh in ((shipped.gallery, drawn.gallery), (shipped.probe, drawn.probe)):
        assert (ours.photo.name, ours.photo.scene, ours.photo.rendered) == (fresh.photo.name, fresh.photo.scene, True)
        # Processors round differently.
        assert np.abs(ours.photo.pixels.astype(int) - fresh.photo.pixels).mean() < 0.1
        np.testing.assert_allclose(ours.face.array, fresh.face.array, atol=0.01)
