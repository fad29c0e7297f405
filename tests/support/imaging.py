"""Runs examples/imaging, which IMAGING names, and has the cases that run on each device."""

from __future__ import annotations

import gzip
import math
import os
import struct
from pathlib import Path

from support.environment import SOURCE_DIR
from support.examples import ExampleCase

SIMPLE_ITK = SOURCE_DIR / "tests/data/simpleitk"
# NIfTI's codes for the formats of `struct`.
DATA_TYPES = {"B": 2, "h": 4, "f": 16, "d": 64, "I": 768, "q": 1024}
SIDE = 6
COUNT = SIDE**3


def nifti_cube(
    values: list[float], kind: str, intent: int = 0, name: bytes = b"", intercept: float = 0
) -> bytes:
    """Voxels of 1 mm along the RAS axes. Three cubes of values make a field."""
    header = bytearray(352)
    components = len(values) // COUNT
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3 + components // 3 * 2, *[SIDE] * 3, 1, components, 1, 1)
    struct.pack_into("<3h", header, 68, intent, DATA_TYPES[kind], 8 * struct.calcsize(kind))
    struct.pack_into("<11f", header, 76, *[1.0] * 8, 352, 1, intercept)
    struct.pack_into("<h24x12f16s4s", header, 254, 1, *[1, 0, 0, 0, 0] * 2, 1, 0, name, b"n+1")
    return bytes(header) + struct.pack(f"<{len(values)}{kind}", *values)


def shift_along_x(millimetres: float, intent: int = 1006, name: bytes = b"") -> bytes:
    return nifti_cube([millimetres] * COUNT + [0.0] * 2 * COUNT, "f", intent, name)


def read_nifti(path: Path) -> tuple[bytes, str, list[float]]:
    """The header, the format and the stored values."""
    content = gzip.decompress(path.read_bytes())
    (code,) = struct.unpack_from("<h", content, 70)
    kind = next(kind for kind, known in DATA_TYPES.items() if known == code)
    return content[:352], kind, [v for (v,) in struct.iter_unpack("<" + kind, content[352:])]


class ImagingCase(ExampleCase):
    device = "--cpu"

    def imaging(self, *arguments: object, status: int = 0) -> str:
        run = self.run_example(os.environ["IMAGING"], *arguments, self.device)
        lacks_gpu = self.device == "--gpu" and "FDTDK_TEST_REQUIRE_GPU" not in os.environ
        if "built without" in run.stderr or (lacks_gpu and "imaging: error[no-" in run.stderr):
            self.skipTest(run.stderr)
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr if status else run.stdout


class ImagingWarps(ImagingCase):
    def warped_row(self, row: list[float], kind: str, shift: float, *options: str) -> list[float]:
        """Every row of the cube is `row`. The result must have its data type."""
        self.write("in.nii", nifti_cube(row * SIDE**2, kind))
        self.write("field.nii", shift_along_x(shift))
        self.imaging("warp", "in.nii", "field.nii", *options)
        _, stored_kind, values = read_nifti(self.folder / "in-warped.nii.gz")
        self.assertEqual(stored_kind, kind)
        return values[:SIDE]

    def test_it_gives_what_simpleitk_does_with_its_fields(self) -> None:
        for name in ("scan-2d", "scan-3d", "labels-2d", "labels-3d"):
            self.imaging(
                "warp", SIMPLE_ITK / f"{name}.nii.gz", SIMPLE_ITK / f"field-{name[-2:]}.nii.gz"
            )
            header, kind, values = read_nifti(self.folder / f"{name}-warped.nii.gz")
            their_header, their_kind, theirs = read_nifti(SIMPLE_ITK / f"{name}-resampled.nii.gz")
            self.assertEqual((kind, len(values)), (their_kind, len(theirs)), name)
            self.assertEqual(header[40:48], their_header[40:48], name)  # the size
            self.assertEqual(header[280:328], their_header[280:328], name)  # the sform
            self.assertLess(max(abs(a - b) for a, b in zip(values, theirs)), 0.01, name)
            self.assertTrue(0.1 < theirs.count(0) / len(theirs) < 0.9, name)

    def test_labels_stay_exact_and_none_is_invented(self) -> None:
        large: list[float] = [2**60 + i for i in range(SIDE)]
        self.assertEqual(self.warped_row(large, "q", 1.2), [*large[1:], 0])
        regions: list[float] = [10, 10, 10, 50, 50, 50]
        self.assertEqual(self.warped_row(regions, "B", 0.4), regions)
        self.assertEqual(self.warped_row(regions, "f", 0.4), regions)
        self.assertEqual(self.warped_row(regions, "B", 0.4, "--linear"), [10, 10, 26, 50, 50, 50])

    def test_the_field_of_view_ends_half_a_voxel_past_the_last(self) -> None:
        ramp: list[float] = [10, 20, 30, 40, 50, 60]
        self.assertEqual(self.warped_row(ramp, "h", 1.27), [23, 33, 43, 53, 60, 0])
        self.assertEqual(
            self.warped_row(ramp, "d", -1.5, "--fill", "-1024"), [-1024, 10, 15, 25, 35, 45]
        )

    def test_a_nan_neither_spreads_nor_becomes_zero(self) -> None:
        row = self.warped_row([1, 2, math.nan, 4, 5, 6], "f", 0.25)
        self.assertEqual(str(row), str([1.25, 2.0, math.nan, 4.25, 5.25, 6.0]))
        self.imaging("denoise", "in.nii")
        row = read_nifti(self.folder / "in-denoised.nii.gz")[2][:SIDE]
        self.assertEqual([math.isnan(value) for value in row], [i == 2 for i in range(SIDE)])
        self.assertAlmostEqual(row[3], 4, delta=0.1)
