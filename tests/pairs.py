"""Comparing faces that are found already, and reading what is said of them."""

import re

from faceviz.workflows.pair.compare import choose_model, compare_with


def compare_subjects(gallery, probe, *, model=None, tuned=False, **options):
    chosen = choose_model(model, gallery.photo.rendered and probe.photo.rendered)
    return compare_with(chosen, gallery, probe, preset="tuned" if tuned else "", **options)


def figures_in(text):
    return [float(each.replace("−", "-").replace(",", "")) for each in re.findall(r"−?\d[\d,]*(?:\.\d+)?", text)]
