"""The page's headline and its note, worded from the study."""

from faceviz.gui.study_controller import StudyController
from faceviz.workflows.study.results import FaceSet
from faceviz.workflows.wording import counted, degrees

Words = tuple[str, str]


def has_poses(faces: FaceSet) -> bool:
    """Embeddings that come without yaws are evaluated as one pose, which need not be frontal."""
    return faces.has_photos or any(item.entry.yaw is not None for item in faces.items)


def data_words(controller: StudyController) -> Words:
    faces, source = controller.faces, controller.study.source
    if controller.task == "open":
        return "Reading the set…", "Faces that were found before come from the cache. Your files are not changed."
    if faces is None and source:
        return f"{source.name} holds another system's scores.", "It has no photos to show or to train on."
    if faces is None:
        return (
            "How does the error grow as the head turns?",
            "Open faces, embeddings or scores, or drop them anywhere on this page. Nothing leaves this machine.",
        )
    poses = sorted({item.pose for item in faces.usable})
    if not poses:
        return "Nothing in this set can be used yet.", "The list of skipped files gives each reason."
    span = f"from {degrees(poses[0])} to {degrees(poses[-1])}" if poses[1:] else f"all at {degrees(poses[0])}"
    skipped = f"{counted(len(faces.skipped), 'file')} skipped" if faces.skipped else "nothing skipped"
    if not has_poses(faces):
        return (
            f"{_usable(faces)}.",
            f"{faces.data.source.name}: {skipped}. Add a yaw column for the error at each pose.",
        )
    return (
        f"{_usable(faces)} at {counted(len(poses), 'pose')}.",
        f"{faces.data.source.name}: {span}, {skipped}. Evaluate measures every method's error at each pose.",
    )


def train_words(controller: StudyController) -> Words:
    faces = controller.faces
    if faces is None or controller.task == "open":
        return data_words(controller)
    if controller.task == "train":
        return f"Training on {_usable(faces)}…", "Cancelling leaves the models in your library as they were."
    if controller.training:
        name, done = controller.training
        held = f"{done.reference_people:,} others"
        return (
            f"“{name}” is trained, and in your library.",
            f"It learned from {_size(faces, done.photos, done.people)}"
            + (f"; {held} were held out to set its verdicts." if done.reference_people else "."),
        )
    return (
        f"Train a model on {_usable(faces)}.",
        "It is for the other pages and for other sets. Evaluate needs none: it trains its own in each fold, "
        "on people who are not tested.",
    )


def _usable(faces: FaceSet) -> str:
    usable = faces.usable
    return _size(faces, len(usable), len({item.entry.person for item in usable}))


def _size(faces: FaceSet, photos: int, people: int) -> str:
    return f"{counted(photos, 'photo' if faces.has_photos else 'embedding')} of {counted(people, 'person', 'people')}"
