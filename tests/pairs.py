"""Comparing faces that are found already."""

from faceviz.workflows.pair.compare import choose_model, compare_with


def compare_subjects(gallery, probe, *, model=None, tuned=False, **options):
    chosen = choose_model(model, gallery.photo.rendered and probe.photo.rendered)
    return compare_with(chosen, gallery, probe, preset="tuned" if tuned else "", **options)
