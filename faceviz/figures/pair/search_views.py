"""A search's pictures: a match beside its map, and how the ranks change from method to method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.registry import LABELS, METHOD_NAMES
from faceviz.figures.charts.chart import Axis, Chart, Dots, Image, Layer, Line, Note, picture_chart
from faceviz.figures.pair import region_maps
from faceviz.figures.pair.patch_maps import Look, face_chart, posterior_map
from faceviz.figures.report.tables import rank_ticks
from faceviz.storage.photos.photo import Photo
from faceviz.workflows.pair.compare import compare_with
from faceviz.workflows.search.ranking import Match, Search

# In pixels: the portrait's size, and the map's width.
_HEIGHT, _WIDTH, _MAP_WIDTH, _GAP = 260, 200, 130, 5
_FACE_SIZES_ACROSS = 2.8


def match_chart(search: Search, match: Match, method: str) -> Chart:
    """The matched photo beside the method's map, if it has one. For a rule, the map is the probe's posterior."""
    model, subject, key = search.gallery.model, search.gallery.subject(match.photo), LABELS[method].method
    needed = model.without(*(other for other in model.trained if other not in (key, model.preset)))
    comparison = compare_with(needed, subject, search.faces[match.face], preset=key if key in model.presets else "")
    face = Image(_portrait(subject.photo, comparison.gallery.face), (0, 0, _WIDTH, _HEIGHT))
    if explained := comparison.explained.get(method):
        small = region_maps.region_chart(explained, 0, region_maps.region_maps(explained)[0], Look())
    elif LABELS[method].rule:
        small = face_chart(comparison, posterior_map(comparison), Look())
    else:
        return picture_chart(_WIDTH, _HEIGHT, face, rendered=subject.photo.rendered)
    scale = _MAP_WIDTH / small.x.high
    corner = np.tile([_WIDTH + _GAP, (_HEIGHT - scale * small.y.low) / 2], 2)
    moved = (
        replace(each, box=tuple(corner + scale * np.array(each.box)))
        for each in small.layers
        if isinstance(each, Image)
    )
    return picture_chart(_WIDTH + _GAP + _MAP_WIDTH, _HEIGHT, face, *moved, rendered=subject.photo.rendered)


def _portrait(photo: Photo, face: Face) -> Pixels:
    """The part of the photo around the face, upright, and as wide as the photo allows."""
    face, shape = photo.to_reduced(face), np.array([_HEIGHT, _WIDTH])[:: -1 if face.turn % 180 else 1]
    limits = np.array(photo.pixels.shape[:2])
    size = np.maximum(shape * min(_FACE_SIZES_ACROSS * face.size / _WIDTH, *(limits / shape)), 1).astype(int)
    top, left = np.clip(face.array.mean(axis=0)[::-1] - size / 2, 0, limits - size).astype(int)
    return np.ascontiguousarray(np.rot90(photo.pixels[top : top + size[0], left : left + size[1]], face.turn // 90))


def _tick_name(method: str) -> str:
    """A method's name cut to its initials or its first word of its own, since an axis drops labels that touch."""
    words = METHOD_NAMES[method].replace("-", " ").split()
    if words[1:] and words[0] in METHOD_NAMES.values():
        return words[1].capitalize()
    return "".join(word[0] for word in words) if words[1:] and all(map(str.istitle, words)) else words[0]


def rank_chart(search: Search, methods: Sequence[str], matches: Sequence[Match], chosen: int) -> Chart:
    """A line for each match through its rank by each method, on a logarithmic scale. One is picked out."""
    people = max(search.gallery.head_count, 2)
    known = [(x, search.rankings[key]) for x, key in enumerate(methods) if key in search.rankings]
    layers: list[Layer] = []
    for place in sorted(range(len(matches)), key=chosen.__eq__):
        ranks = [ranking.rank_of(matches[place].photo) for _, ranking in known]
        places = [(x, float(np.log10(rank))) for (x, _), rank in zip(known, ranks, strict=True)]
        colour, width, opacity = ("accent", 2.6, 1.0) if place == chosen else ("muted", 1.2, 0.45)
        x, y = np.transpose(places)
        layers.append(Line(x, y, colour, width=width, opacity=opacity))
        layers.append(Dots(places, colour, radius=width + 2, opacity=opacity, edge="card"))
        if place == chosen:
            layers += (Note(at, f"{rank:,}", colour, gap=7) for at, rank in zip(places, ranks, strict=True))
    reach = float(np.log10(people))
    across = Axis(-0.45, len(methods) - 0.55, ticks=[(x, _tick_name(key)) for x, key in enumerate(methods)])
    ticks = [(float(np.log10(rank)), f"{rank:,}") for rank in rank_ticks(people)]
    return Chart("", across, Axis(1.03 * reach, -0.1 * reach, "", ticks, grid=True), layers)
