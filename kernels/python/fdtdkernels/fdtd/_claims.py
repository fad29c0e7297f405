"""Where designs have left their permittivity in a simulation."""

from __future__ import annotations

from typing import Container

from .._errors import invalid
from ._grid import NativeBox


def _contains(outer: NativeBox, inner: NativeBox) -> bool:
    return all(a <= c and d <= b for a, b, c, d in zip(*outer, *inner))


class Claims:
    def __init__(self) -> None:
        self._designed: list[tuple[int, NativeBox]] = []

    def claim(self, box: NativeBox) -> None:
        """Before a design writes its region. What another has left must not show around it."""
        for _, other in self._designed:
            if not _contains(box, other):
                raise invalid(
                    f"another design has left its permittivity from cell {tuple(other[0])} to "
                    f"{tuple(other[1])}, so this one's results would depend on its last call",
                    "make one design of a box that holds both regions, or a Simulation for each",
                    "say what that region holds: draw again, or set_permittivity of ex, ey and ez",
                )
        self._designed = [(component, box) for component in range(3)]

    def release(self, box: NativeBox, components: Container[int]) -> None:
        """After the caller has replaced the permittivity in a box."""
        self._designed = [
            (component, other)
            for component, other in self._designed
            if not (component in components and _contains(box, other))
        ]
