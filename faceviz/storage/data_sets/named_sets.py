"""The public sets, whose file names say who is shown and at which pose."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import File, Listing
from faceviz.storage.data_sets.london import LONDON_EXPRESSIONS, LONDON_VIEWS
from faceviz.storage.tables.cells import number_series

LONDON = "Face Research Lab London Set"
LFW = "Labeled Faces in the Wild"

_FERET_B_YAWS = {"ba": 0, "bb": 60, "bc": 40, "bd": 25, "be": 15, "bf": -15, "bg": -25, "bh": -40, "bi": -60}
_FERET_B_LATER_FRONTALS = {"bj": 1, "bk": 2}
_FERET_YAWS = {
    **{"fa": 0, "fb": 0, "ql": -22.5, "qr": 22.5, "hl": -67.5, "hr": 67.5, "pl": -90, "pr": 90},
    **{"ra": 45, "rb": 15, "rc": -15, "rd": -45, "re": -75},
}
_MULTI_PIE_CAMERAS = ("110", "120", "090", "080", "130", "140", "051", "050", "041", "190", "200", "010", "240")

Named = list[tuple[File, re.Match[str]]]


@dataclass(frozen=True)
class NamedSet:
    """A public set, known by its file names. `pattern` matches `folder/stem`, and `side_files` its other files.

    If its names are not `distinctive`, any photo might have one, so a few of them among other photos mean nothing.
    """

    title: str
    pattern: str
    read: Callable[[Path, str, Named], DataSet]
    side_files: str = r"(?!)"
    distinctive: bool = True


def read_named_set(listing: Listing) -> tuple[DataSet, list[File]] | None:
    """Return the set and the other files that did not come with it, or None if the names are not a known set's."""
    root_name = listing.root.resolve().name
    keys = [f"{(file.folders or [root_name])[-1]}/{file.stem}" for file in listing.photos]
    found = []
    for known in NAMED_SETS:
        matches = zip(listing.photos, map(re.compile(known.pattern, re.IGNORECASE).fullmatch, keys), strict=True)
        named = [(file, match) for file, match in matches if match]
        if named and (known.distinctive or _explains_folders(named, listing)):
            found.append((known, named))
    if not found:
        return None
    known, named = found[0]
    matched = {file for file, _ in named}
    strays = [file for file in listing.photos if file not in matched]
    if len(found) > 1:
        raise _mixed(listing.root, [f"{each.title} ({files[0][0].name})" for each, files in found])
    if len(strays) >= len(named):
        raise _mixed(listing.root, [f"{known.title} ({named[0][0].name})", f"other names ({strays[0].name})"])
    named, copies = _without_copies(listing.root, known, named)
    data_set = known.read(listing.root, known.title, named)
    unnamed = [Skipped(file.name, f"is not named like the photos of {known.title}") for file in strays]
    is_side_file = re.compile(known.side_files, re.IGNORECASE).fullmatch
    others = [file for file in listing.others if not is_side_file(file.path.name)]
    return replace(data_set, skipped=(*data_set.skipped, *copies, *unnamed)), others


def _explains_folders(named: Named, listing: Listing) -> bool:
    """Whether most photos have the set's names, and no folder has only other names, which might be a person's."""
    folders = {file.path.parent for file, _ in named}
    strays = {file.path.parent for file in listing.photos if file.folders} - folders
    return 2 * len(named) > len(listing.photos) and not strays


def _mixed(root: Path, kinds: list[str]) -> InputError:
    return InputError(
        f"{root}: mixes layouts: {' and '.join(kinds)}. Choose a folder that holds one set, or list the photos in "
        "a manifest with the columns path and person."
    )


def _without_copies(root: Path, known: NamedSet, named: Named) -> tuple[Named, list[Skipped]]:
    """Keep the largest file of each shot, and skip the rest, such as reduced or converted copies."""
    shots = defaultdict(list)
    for file, match in named:
        shots["/".join(match.groups("")).lower()].append((file, match))
    kept, skipped = [], []
    for copies in shots.values():
        if len(copies) > 1:
            if not known.distinctive and len({file.path.parent for file, _ in copies}) > 1:
                raise InputError(
                    f"{root}: {copies[0][0].name} and {copies[-1][0].name} are one photo by the names of "
                    f"{known.title}, but lie in different folders. Choose a folder that holds one copy of the set, or "
                    "list the photos in a manifest with the columns path and person."
                )
            copies.sort(key=lambda copy: -copy[0].path.stat().st_size)
        kept.append(copies[0])
        skipped += [Skipped(file.name, f"is named as the same shot as {copies[0][0].name}") for file, _ in copies[1:]]
    return kept, skipped


def _london(root: Path, title: str, named: Named) -> DataSet:
    entries = []
    for file, match in named:
        series, yaw = LONDON_EXPRESSIONS.index(match[1].lower()), LONDON_VIEWS[match[2].lower()]
        entries.append(Entry(file.name, file.path, match[3], yaw, series, spare=series == 1 and yaw != 0))
    return DataSet(
        root,
        title,
        tuple(sorted(entries, key=lambda entry: (entry.series, entry.yaw, entry.name))),
        trains_built_in=True,
    )


def _pointing04(root: Path, title: str, named: Named) -> DataSet:
    entries, skipped = [], []
    for file, match in named:
        person, series, tilt, pan = match[1], int(match[2]) - 1, int(match[4]), int(match[5])
        if tilt:
            skipped.append(Skipped(file.name, f"is tilted by {tilt:+d}°, and only level heads are used"))
        else:
            entries.append(Entry(file.name, file.path, person, float(-pan), series, spare=series == 0))
    return DataSet(root, title, tuple(entries), tuple(skipped), trains_built_in=True)


def _grey_feret(root: Path, title: str, named: Named) -> DataSet:
    """Read grey FERET's b series, which the paper uses. Without it, the pose codes are read as colour FERET's."""
    entries, skipped = [], []
    for file, match in named:
        code = match["code"].lower()
        if code in _FERET_B_YAWS or code in _FERET_B_LATER_FRONTALS:
            yaw, series = float(_FERET_B_YAWS.get(code, 0)), _FERET_B_LATER_FRONTALS.get(code, 0)
            entries.append(Entry(file.name, file.path, match["person"], yaw, series))
        else:
            skipped.append(Skipped(file.name, f"has the code {code}, outside the pose series ba to bk"))
    if not entries:
        return _feret_by_date(root, title, named)
    return DataSet(root, title, tuple(entries), tuple(skipped), protocol="paper")


def _feret_by_date(root: Path, title: str, named: Named) -> DataSet:
    entries, dates, skipped = [], [], []
    for file, match in named:
        code = match["code"].lower()
        if code in _FERET_YAWS:
            entries.append(Entry(file.name, file.path, match["person"], float(_FERET_YAWS[code])))
            dates.append(match["date"] or "")
        else:
            skipped.append(Skipped(file.name, f"has the code {code}, which names no known pose"))
    return DataSet(root, title, _in_series(entries, dates), tuple(skipped), sign_from_faces=True)


def _multi_pie(root: Path, title: str, named: Named) -> DataSet:
    entries, visits, skipped = [], [], []
    for file, match in named:
        person, visit, _, camera, _ = match.groups()
        if camera in _MULTI_PIE_CAMERAS:
            entries.append(Entry(file.name, file.path, person, 15.0 * _MULTI_PIE_CAMERAS.index(camera) - 90))
            visits.append(visit)
        else:
            skipped.append(Skipped(file.name, f"is from camera {camera}, not one of the 13 at head height"))
    return DataSet(root, title, _in_series(entries, visits), tuple(skipped), sign_from_faces=True)


def _fei(root: Path, title: str, named: Named) -> DataSet:
    return DataSet(root, title, tuple(Entry(file.name, file.path, match[1]) for file, match in named))


def _lfw(root: Path, title: str, named: Named) -> DataSet:
    entries = [Entry(file.name, file.path, match[1]) for file, match in named]
    return DataSet(
        root, title, _in_series(entries, [match[2] for _, match in named]), central_faces=True, trains_built_in=True
    )


def _agedb(root: Path, title: str, named: Named) -> DataSet:
    """Read AgeDB. Series go by age, so that a person's youngest photo is the gallery."""
    entries = [
        Entry(file.name, file.path, match[2], columns=(("age", match[3]), ("sex", match[4].lower())))
        for file, match in named
    ]
    return DataSet(root, title, _in_series(entries, [match[3] for _, match in named]))


def _in_series(entries: list[Entry], sittings: list[str]) -> tuple[Entry, ...]:
    numbers = number_series([entry.person for entry in entries], sittings)
    return tuple(replace(entry, series=series) for entry, series in zip(entries, numbers, strict=True))


NAMED_SETS = (
    NamedSet(
        LONDON,
        rf"({'|'.join(LONDON_EXPRESSIONS)})_({'|'.join(LONDON_VIEWS)})/(\d+)_(\d+)",
        _london,
        # Only one view has points, and using them would align that view unlike the others.
        r".*\.tem|london_faces_\w+\.csv|readme.*",
    ),
    NamedSet(
        "Pointing'04",
        r".*/personn?e?(\d\d)([12])(\d\d)([+-]\d\d?)([+-]\d\d?)",
        _pointing04,
        r"person.*\.txt|readme.*",
    ),
    NamedSet(
        "Grey FERET",
        r".*/(?P<person>\d{5})(?P<code>[a-z]{2})(\d{3}[a-z]{0,2})(?:_(?P<date>\d{6}))?",
        _grey_feret,
        r"\d{5}.*\.(gnd|txt|xml)|readme.*",
    ),
    NamedSet(
        "Colour FERET",
        r".*/(?P<person>\d{5})_(?P<date>\d{6})_(?P<code>[a-z]{2})(_[a-z])?",
        _feret_by_date,
        r"\d{5}.*\.(txt|xml)|readme.*",
    ),
    NamedSet("Multi-PIE", r".*/(\d{3})_(\d\d)_(\d\d)_(\d{3})_(\d\d)", _multi_pie, r"readme.*"),
    NamedSet("AgeDB", r".*/(\d{1,5})_([^\d/]+?) ?_(\d{1,3})_([fm])", _agedb, r"readme.*", distinctive=False),
    NamedSet("FEI", r".*/([1-9]\d?|1\d\d|200)-(0[1-9]|1[0-4])", _fei, distinctive=False),
    NamedSet(
        LFW,
        r"(?-i:([A-Z][^/]*)/\1_(\d{4}))",
        _lfw,
        r"(pairs|people)(Dev(Train|Test))?\.txt|lfw-names\.txt|pairs_\d\d\.txt|readme.*",
        distinctive=False,
    ),
)
