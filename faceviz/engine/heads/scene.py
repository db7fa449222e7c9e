"""What a rendered head's picture was made from, so that its geometry can be worked out again."""

from dataclasses import dataclass

from faceviz.errors import InputError

_SIZES = (16, 2048)


@dataclass(frozen=True)
class Scene:
    """The arguments of `render_head`."""

    person: int
    yaw: float
    seed: int
    shot: int
    size: int

    def __post_init__(self) -> None:
        if min(self.person, self.seed, self.shot) < 0:
            raise InputError(
                f"person, seed and shot must be 0 or more, not {self.person}, {self.seed} and {self.shot}."
            )
        if not -90 <= self.yaw <= 90:
            raise InputError(f"a head's yaw must be from -90 to 90 degrees, not {self.yaw}.")
        if not _SIZES[0] <= self.size <= _SIZES[1]:
            raise InputError(f"a head's size must be from {_SIZES[0]} to {_SIZES[1]} pixels, not {self.size}.")
