"""The commands that work on photos: compare, detect and score."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceviz.cli.terminal import JsonFlag, ModelOption, print_json, progress_bar, tell, tell_warnings
from faceviz.errors import InputError

if TYPE_CHECKING:
    from faceviz.workflows.pair.comparison import Comparison

_ERRORS_SHOWN = 5

YawOption = Annotated[
    float | None,
    typer.Option(metavar="D", help="Degrees, positive when the nose points right. Default: estimated."),
]
FaceOption = Annotated[
    int | None, typer.Option(metavar="N", help="Which face of a group photo, from 1 as detect lists them.")
]


def compare(
    gallery: Annotated[Path, typer.Argument(help="The photo of the claimed person.")],
    probe: Annotated[Path, typer.Argument(help="The photo to check.")],
    model: ModelOption = None,
    gallery_yaw: YawOption = None,
    probe_yaw: YawOption = None,
    gallery_face: FaceOption = None,
    probe_face: FaceOption = None,
    oracle: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="The gallery person at the probe's pose. Adds IGM.")
    ] = None,
    also_gallery: Annotated[
        list[Path] | None, typer.Option(metavar="PHOTO", help="One more photo of the gallery person.")
    ] = None,
    all_methods: Annotated[
        bool, typer.Option("--all", help="List every method, not only GM, AM, WIAM and the deciding one.")
    ] = False,
    as_json: JsonFlag = False,
    patches: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write a row per patch.")] = None,
    figure: Annotated[Path | None, typer.Option(metavar="OUT.pdf|svg|png", help="Write the figure.")] = None,
) -> None:
    """Score two photos by every method, and say what the scores mean."""
    from faceviz.storage.models.files import files_in_use
    from faceviz.storage.outputs import check_outputs, writing
    from faceviz.storage.photos.photo import read_photo
    from faceviz.workflows.pair.compare import compare_photos
    from faceviz.workflows.pair.comparison import comparison_as_json, write_patch_table

    inputs = [gallery, probe, oracle, *(also_gallery or ()), *files_in_use(model)]
    check_outputs([patches, figure], inputs)
    comparison = compare_photos(
        read_photo(gallery),
        read_photo(probe),
        model=model,
        gallery_yaw=gallery_yaw,
        probe_yaw=probe_yaw,
        gallery_face=gallery_face,
        probe_face=probe_face,
        oracle=read_photo(oracle) if oracle else None,
        also_gallery=[read_photo(path) for path in also_gallery or ()],
    )
    with writing([patches, figure], inputs):
        if figure:
            from faceviz.figures.pair.comparison_figure import save_comparison_figure

            save_comparison_figure(figure, comparison)
        if patches:
            write_patch_table(patches, comparison)
    tell_warnings(comparison.warnings)
    if as_json:
        print_json(comparison_as_json(comparison))
    else:
        _print_comparison(comparison, all_methods)


def detect(photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...")], as_json: JsonFlag = False) -> None:
    """Print the five points, the yaw and the quality of every face, largest first."""
    from faceviz.storage.models.face_finders import load_finder
    from faceviz.storage.photos.photo import read_photo
    from faceviz.workflows.pair.comparison import face_as_json
    from faceviz.workflows.pair.subjects import find_subject, quality_of

    finder = load_finder()
    entries: list[dict[str, Any]] = []
    with progress_bar() as progress:
        for path in photos:
            progress("Finding faces", len(entries) / len(photos))
            try:
                subject = find_subject(read_photo(path), finder)
            except InputError as error:
                if len(photos) == 1:
                    raise
                entries.append({"path": str(path), "faces": [], "error": str(error)})
            else:
                faces = [face_as_json(face, quality_of(subject.photo, face)) for face in subject.found]
                entries.append({"path": str(path), "faces": faces})
    errors = [entry["error"] for entry in entries if "error" in entry]
    if errors:
        tell("\n".join([*errors, f"Skipped {len(errors)} of {len(photos)} files."]))
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        if not entry["faces"] and "error" not in entry:
            print(f"{entry['path']}: no face")
        for face in entry["faces"]:
            points = "  ".join(f"{name} {x:.1f},{y:.1f}" for name, (x, y) in face["points"].items())
            quality = ", ".join([f"quality {face['quality']:.2f}", *face["flaws"]])
            print(f"{entry['path']}: yaw {face['yaw']:+z.0f}°  {points}  ({face['finder']})  {quality}")


def score(
    pairs: Annotated[
        Path, typer.Argument(metavar="PAIRS.csv", help="With the columns gallery and probe, or two of photos.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SCORES.csv", help="Where to write.")],
    model: ModelOption = None,
) -> None:
    """Score a list of pairs. A pair that fails keeps its row, with the reason."""
    from faceviz.workflows.pair.score_pairs import score_pairs

    with progress_bar() as progress:
        done = score_pairs(pairs, output, model, progress)
    tell(done.understood)
    tell_warnings(done.warnings)
    for error in list(dict.fromkeys(done.errors))[:_ERRORS_SHOWN]:
        tell(error)
    tell(f"{output}: {done.scored} scored ({done.warned} with warnings), {len(done.errors)} failed.")


def _print_comparison(comparison: "Comparison", all_methods: bool) -> None:
    from faceviz.workflows import wording
    from faceviz.workflows.pair import story

    grounds = (word(comparison) for word in (wording.reference_note, wording.deciding_ratio, story.sentence))
    print(wording.headline(comparison), *comparison.withheld, *filter(None, grounds), "", sep="\n")
    for role, side in (("gallery", comparison.gallery), ("probe", comparison.probe)):
        rendered = ", rendered head" if side.rendered else ""
        print(f"{role:8} {side.name}  (yaw {wording.degrees(side.face.yaw)}, points: {side.face.finder}{rendered})")
    print(f"\n{'method':16}{'score':>9}{'threshold':>11}{'reference EER':>15}{'log10 LR':>10}  verdict")
    listed = [*comparison.scores] if all_methods else story.main_methods(comparison)
    for key, method in zip(listed, map(comparison.scores.__getitem__, listed), strict=True):
        threshold = "n/a" if method.threshold is None else f"{method.threshold:.3f}"
        rate = "n/a" if method.reference_eer is None else f"{method.reference_eer:.1%}"
        ratio = "n/a" if method.log10_lr is None else f"{method.log10_lr:+z.2f}"
        numbers = f"{method.score:9.3f}{threshold:>11}{rate:>15}{ratio:>10}"
        verdict = (method.verdict or "none") + " (withheld)" * method.is_withheld
        print(f"{comparison.method_label(key):16}{numbers}  {verdict}")
    if more := len(comparison.scores) - len(listed):
        print(f"--all lists {wording.counted(more, 'more method')}.")
    print(wording.spelt_out([*map(comparison.method_label, listed), "EER LR"]))
    print(f"\nverdict: {comparison.verdict or 'none'}")
