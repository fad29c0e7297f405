# mypy: disable-error-code="import-not-found, import-untyped"
"""Holds the image library against SciPy and scikit-image: against_scipy.py SERVER cpu|gpu"""

from __future__ import annotations

import itertools
import subprocess
import sys
import unittest
from dataclasses import dataclass, field
from typing import Any, Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from skimage import data, restoration

SERVER, DEVICE = sys.argv[1:3]
TOLERANCE = 1e-5
FILL = 0.75
# In the order of the enumerations.
MODES = ["reflect", "mirror", "nearest", "grid-wrap", "grid-constant"]
ORDERS = [0, 1, 3]
# Odd, across several tiles, and smaller than a filter's radius.
SHAPES = [(131, 267), (3, 2), (1, 7), (5, 1), (19, 37, 71), (2, 3, 5), (133, 1, 2)]

Array = Any
random = np.random.default_rng(1)
server = subprocess.Popen([SERVER, DEVICE], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@dataclass
class Image:
    """Values as NumPy orders them, and a grid as the library does: x first."""

    values: Array
    channels: int = 1
    spacing: Sequence[float] = (1, 1, 1)
    origin: Sequence[float] = (0, 0, 0)
    direction: Array = field(default_factory=lambda: np.eye(3))

    def header(self) -> list[float]:
        shape = self.values.shape[self.channels > 1 :]
        size = [*shape[::-1], 1][:3]
        return [*size, *self.spacing, *self.origin, *self.direction.flat, self.channels]

    def affine(self) -> Array:
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([self.direction * self.spacing, self.origin])
        return matrix


def call(name: str, images: Sequence[Image], *numbers: float) -> tuple[Array, float]:
    assert server.stdin and server.stdout
    words = [name, len(images), len(numbers), *(w for i in images for w in i.header()), *numbers]
    server.stdin.write(" ".join(map(str, words)).encode() + b"\n")
    for image in images:
        server.stdin.write(image.values.astype(np.float32).tobytes())
    server.stdin.flush()
    out = images[-1].values
    values = np.frombuffer(server.stdout.read(4 * out.size), np.float32).reshape(out.shape)
    return values, float(np.frombuffer(server.stdout.read(8))[0])


def noise(*shape: int, low: float = 0, high: float = 1) -> Array:
    return random.uniform(low, high, shape).astype(np.float32).astype(float)


def blank(shape: Sequence[int], *grid: Any) -> Image:
    return Image(np.full(shape, np.nan), *grid)


def sample(values: Array, positions: Array, order: int, mode: str) -> Array:
    """map_coordinates. Its spline under `reflect` is inexact on short axes, so those are tiled."""
    if order == 3 and mode == "reflect":
        values = np.pad(values, [(0, 16 * n if n < 16 else 0) for n in values.shape], "symmetric")
    return ndimage.map_coordinates(values, positions, order=order, mode=mode, cval=FILL)


def moved(displacement: Array, spacing: Sequence[float]) -> Array:
    """The positions in samples, z first."""
    steps = [u / s for u, s in zip(displacement, spacing)][::-1]
    return np.indices(displacement.shape[1:]) + np.array(steps)


class Case(unittest.TestCase):
    def check(self, ours: tuple[Array, float], expected: Array, *case: object) -> None:
        with self.subTest(case=case):
            self.assertLess(np.abs(ours[0] - expected).max(), TOLERANCE)


class Filters(Case):
    def test_gaussian(self) -> None:
        sigmas = [
            (2, 2, 2),
            (1.2, 1.3, 1.2),
            (8, 8, 8),
            (0.6, 3.9, 1.2),
            (0, 1, 0),
            (5, 0, 0),
            (29, 0.3, 31),
        ]
        for shape, mode, sigma in itertools.product(SHAPES, MODES, sigmas):
            image = noise(*shape)
            truncate = 3 if sigma[0] == 5 else 4
            settings = (MODES.index(mode), FILL, truncate, *sigma)
            expected = ndimage.gaussian_filter(
                image, sigma[: len(shape)][::-1], mode=mode, cval=FILL, truncate=truncate
            )
            ours = call("gaussian", [Image(image), blank(shape)], *settings)
            self.check(ours, expected, shape, mode, sigma)

    def test_correlate(self) -> None:
        for shape, mode, taps in itertools.product(SHAPES, MODES, [(3, 3, 3), (2, 5, 4)]):
            image, weights = noise(*shape), noise(*taps[-len(shape) :], low=-0.5, high=0.5)
            images = [Image(image), Image(weights), blank(shape)]
            expected = ndimage.correlate(image, weights, mode=mode, cval=FILL)
            self.check(call("correlate", images, MODES.index(mode), FILL), expected, shape, mode)

    def test_central_differences(self) -> None:
        spacing = (0.7, 1.3, 2.0)
        for shape in [(9, 70), (2, 2), (5, 6, 7)]:
            d = len(shape)
            u = noise(d, *shape, low=-0.3, high=0.3)
            slopes = np.array([np.gradient(c, *spacing[:d][::-1])[::-1] for c in u])
            ours = call("gradient", [Image(u[0], 1, spacing), blank(u.shape, d, spacing)])
            self.check(ours, slopes[0], shape)
            expected = np.linalg.det(np.moveaxis(slopes, (0, 1), (-2, -1)) + np.eye(d))
            ours = call("jacobian", [Image(u, d, spacing), blank(shape, 1, spacing)])
            self.check(ours, expected, shape)


class Warps(Case):
    def test_warp(self) -> None:
        spacing = (0.7, 1.3, 2.0)
        # A float cannot hold a position in the last shape to within the tolerance.
        for shape, mode, order in itertools.product([*SHAPES, (3, 9001)], MODES, ORDERS):
            d = len(shape)
            image, u = noise(*shape), noise(d, *shape, low=-4, high=4)
            u[0, ..., ::5] = noise(*u[0, ..., ::5].shape, low=-700, high=700)
            images = [Image(image, 1, spacing), Image(u, d, spacing), blank(shape, 1, spacing)]
            ours = call("warp", images, ORDERS.index(order), MODES.index(mode), FILL)
            self.check(ours, sample(image, moved(u, spacing), order, mode), shape, mode, order)

    def test_compose(self) -> None:
        spacing = (0.7, 1.3, 2.0)
        for shape, mode, order in itertools.product([(33, 71), (7, 9, 11)], MODES, ORDERS):
            d = len(shape)
            outer, inner = noise(d, *shape, low=-1), noise(d, *shape, low=-3, high=3)
            images = [Image(u, d, spacing) for u in (outer, inner, np.nan * inner)]
            ours = call("compose", images, ORDERS.index(order), MODES.index(mode), FILL)
            expected = inner + [sample(u, moved(inner, spacing), order, mode) for u in outer]
            self.check(ours, expected, shape, mode, order)

    def test_between_oblique_grids(self) -> None:
        turns = Rotation.from_rotvec([(0.3, -0.2, 0.5), (-0.4, 0.1, 0.9)]).as_matrix()
        source = Image(noise(17, 19, 23), 1, (0.9, 1.1, 2), (-100, 50, 7), turns[0] * (1, -1, 1))
        grid = ((1.2, 0.8, 1.5), (-98, 35, 12), turns[1])
        to_source = np.linalg.inv(source.affine()) @ blank((), 1, *grid).affine()

        def expected(u: Array, order: int) -> Array:
            indices = moved(u, grid[0])[::-1]
            positions = np.tensordot(to_source[:3], [*indices, np.ones(u.shape[1:])], 1)
            return sample(source.values, positions[::-1], order, "mirror")

        for order in ORDERS:
            settings = (ORDERS.index(order), MODES.index("mirror"), FILL)
            u = noise(3, 9, 11, 13, low=-2, high=2)
            images = [source, Image(u, 3, *grid), blank(u.shape[1:], 1, *grid)]
            self.check(call("warp", images, *settings), expected(u, order), order)
            for shape in [(9, 11, 13), (1, 11, 13)]:
                ours = call("resample", [source, blank(shape, 1, *grid)], *settings)
                self.check(ours, expected(np.zeros((3, *shape)), order), order, shape)

    def test_downsample(self) -> None:
        image = noise(45, 64)
        coarse = blank((15, 32), 1, (2, 3, 1), (0.5, 1, 0))
        smooth = ndimage.gaussian_filter(image, (8**0.5 / 2, 3**0.5 / 2))
        expected = ndimage.zoom(smooth, (1 / 3, 1 / 2), order=1, mode="nearest", grid_mode=True)
        self.check(call("downsample", [Image(image), coarse]), expected)


class TotalVariation(Case):
    def test_energies_on_the_camera(self) -> None:
        """Those of the textbook iteration in double precision."""
        camera = data.camera() / 255
        images = [Image(camera), Image(np.pad(np.ones((492, 492)), 10)), blank(camera.shape)]
        energies = {0: 10889.656, 10: 7502.767, 50: 5961.946, 100: 5751.103}
        if DEVICE == "gpu":
            energies[2000] = 5495.762
        for iterations, energy in energies.items():
            ours = call("inpaint", images, 20, 0, iterations, 1)[1]
            self.assertAlmostEqual(ours, energy, delta=0.01, msg=iterations)
        # With steps of its own choice, it gets lower than those in a tenth of the iterations.
        self.assertLess(call("inpaint", images, 20, 0, 200)[1], 5495.762)

    def test_finds_the_minimiser_of_another_method(self) -> None:
        for image in (data.camera()[100:119, 200:223] / 255, noise(7, 9, 11)):
            images = [Image(image), Image(np.ones_like(image)), blank(image.shape)]
            ours = call("inpaint", images, 20, 1e-6, 5000)[0]
            theirs = restoration.denoise_tv_chambolle(image, 1 / 20, eps=0, max_num_iter=15000)
            self.assertLess(np.abs(ours - theirs).max(), 5e-4)


if __name__ == "__main__":
    with server:
        unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
