"""Greedy fluid registration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from .._arrays import AnyArray, ArrayLike
from .._core import image as native
from .._devices import DeviceLike
from .._settings import configure
from ._call import Call, as_image, reporting
from ._filters import Fluid, native_fluid
from ._grid import Grid

_REGULARISER = Fluid(gamma=0.03, power=2)


@dataclass(frozen=True)
class RegistrationReport:
    """Judge a result by `correlation`, which is 1 for a perfect match.

    The differences are sums of squares without and with the displacement, after the intensities are
    matched. `level` counts down to 0, the full size.
    """

    level: int
    iterations: int
    initial_difference: float
    difference: float
    least_jacobian: float
    correlation: float


def register_images(
    moving: ArrayLike,
    fixed: ArrayLike,
    *,
    fluid: Fluid = _REGULARISER,
    levels: int = 8,
    max_iterations: int = 100,
    max_step: float = 0.5,
    min_step: float = 1e-3,
    momentum: float = 0.9,
    min_jacobian: float = 0.05,
    match_intensities: bool = True,
    progress: Callable[[RegistrationReport], object] | None = None,
    moving_grid: Grid | None = None,
    grid: Grid | None = None,
    out: AnyArray = None,
    device: DeviceLike = None,
) -> tuple[AnyArray, RegistrationReport]:
    """The displacement with which warp(moving, displacement) is aligned with `fixed`.

    `grid` is that of `fixed` and the result, and of `moving` unless `moving_grid` is given.
    `max_iterations` is for each of the pyramid's `levels`, and steps are in samples. No step brings
    the Jacobian determinant below `min_jacobian`, so the map never folds. `match_intensities` fits
    a tone curve and a bias field first. On a GPU this needs cuFFT.
    """
    call = Call(device, moving, fixed, out=out)
    target = call.image("fixed", fixed, grid)
    fixes = [] if moving_grid else ["for a size other than that of fixed, give moving_grid="]
    source = as_image("moving", call.take("moving", moving), moving_grid or target.grid, 3, *fixes)
    settings = configure(
        native.Registration(),
        fluid=native_fluid(fluid),
        levels=levels,
        max_iterations=max_iterations,
        max_step=max_step,
        min_step=min_step,
        momentum=momentum,
        min_jacobian=min_jacobian,
        match_intensities=match_intensities,
    )
    field = call.output(target.grid, (target.grid.dimensions,))
    callback = reporting(progress, RegistrationReport)
    report = call.run(native.register_images, source.view, target.view, field, settings, callback)
    return call.result(), RegistrationReport(*report)
