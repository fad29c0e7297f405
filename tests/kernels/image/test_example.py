"""examples/imaging on what could pass unnoticed."""

import gzip
import math
import os
import signal
import struct

from scenarios.test_imaging import decode_png, encode_png, encode_volume, flow
from support.imaging import COUNT, ImagingCase, ImagingWarps, nifti_cube, read_nifti, shift_along_x


class ImagingWarpTest(ImagingWarps):
    device = "--cpu"


class ImagingFilesTest(ImagingCase):
    def test_a_volume_with_a_wrong_checksum_is_refused(self):
        # Damage often makes the data longer, so that the voxels end before the checksum is seen.
        volume = encode_volume([(2, 0, 0, 0), (0, 2, 0, 0), (0, 0, 2, 0)], 0) + bytes(100000)
        content = bytearray(gzip.compress(volume, 0))
        content[5000] ^= 1
        self.write("bad.nii.gz", bytes(content))
        self.assertIn("cut short or damaged", self.imaging("denoise", "bad.nii.gz", status=1))

    def test_a_flow_with_unknown_displacements_is_refused(self):
        self.write("in.png", encode_png(lambda x, y: (x,), 0, 8))
        for value in (math.nan, 1e10):
            self.write("bad.flo", flow(0, value))
            self.assertIn("has unknown", self.imaging("warp", "in.png", "bad.flo", status=1))

    def test_a_hidden_colour_does_not_leak_into_a_denoised_line(self):
        self.write("in.png", encode_png(lambda x, y: (200, 255) if x == 9 else (0, 0), 4, 8))
        self.imaging("denoise", "in.png", "--strength=0.1")
        rows = decode_png((self.folder / "in-denoised.png").read_bytes())[1]
        self.assertEqual([row[9] for row in rows], [(200, 255)] * len(rows))

    def test_a_poor_registration_says_so(self) -> None:
        self.write("stripes.png", encode_png(lambda x, y: (x % 3 * 100,), 0, 8))
        self.write("ramp.png", encode_png(lambda x, y: (20 * (y % 4),), 0, 8))
        self.assertIn("That is a poor match", self.imaging("register", "stripes.png", "ramp.png"))

    def test_volumes_that_lie_apart_are_refused(self) -> None:
        for name, origin in (("here.nii", -17), ("there.nii", 483)):
            affine = [(2, 0, 0, origin), (0, 2, 0, -15), (0, 0, 2, -13)]
            self.write(name, encode_volume(affine, origin + 17))
        self.assertIn("do not overlap", self.imaging("register", "there.nii", "here.nii", status=1))
        self.assertEqual(list(self.folder.glob("there-*")), [])

    def test_fields_of_unknown_meaning_are_refused(self) -> None:
        self.write("in.nii", nifti_cube([1] * COUNT, "B"))
        for field, problem in (
            (shift_along_x(1, 1007, b"NREG_TRANS"), "'NREG_TRANS', and not ITK's"),
            (shift_along_x(1, 0), "it is no displacement"),
            (shift_along_x(math.nan), "displacements that are not finite"),
        ):
            self.write("field.nii", field)
            self.assertIn(problem, self.imaging("warp", "in.nii", "field.nii", status=1))

    def test_a_fill_must_fit_the_data_type(self) -> None:
        self.write("in.nii", nifti_cube([1] * COUNT, "B"))
        self.write("field.nii", shift_along_x(1))
        error = self.imaging("warp", "in.nii", "field.nii", "--fill=-1", status=1)
        self.assertIn("cannot hold the value of --fill", error)

    def test_scaled_voxels_keep_their_scale(self) -> None:
        self.write("ct.nii", nifti_cube([24] * COUNT, "h", intercept=-1024))
        self.write("field.nii", shift_along_x(1))
        self.imaging("warp", "ct.nii", "field.nii", "--nearest")
        header, kind, values = read_nifti(self.folder / "ct-warped.nii.gz")
        self.assertEqual((kind, values[4:6]), ("h", [24, 1024]))
        self.assertEqual(struct.unpack_from("<2f", header, 112), (1, -1024))

    def test_a_job_that_is_ended_while_it_saves_leaves_no_file(self) -> None:
        self.write("in.png", encode_png(lambda x, y: (x,), 0, 8))
        script = 'ulimit -c 0; ulimit -f 0; exec "$0" denoise in.png --cpu -o out'
        run = self.run_example("sh", "-c", script, os.environ["IMAGING"])
        self.assertEqual(run.returncode, -signal.SIGXFSZ, run.stderr)
        self.assertEqual(list((self.folder / "out").iterdir()), [])
