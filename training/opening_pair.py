"""Render the pair that the window opens on into resources/examples: `python -m training.opening_pair`."""

from faceviz.engine.heads.render import render_head
from faceviz.storage.photos.photo import write_rendered
from faceviz.workflows.examples import OPENING_PAIR


def main() -> None:
    for (person, yaw, shot), path in OPENING_PAIR.items():
        head = render_head(person, yaw, shot=shot)
        write_rendered(path, head.image, head.face, head.scene)


if __name__ == "__main__":
    main()
