"""examples/imaging on what could pass unnoticed. IMAGING names the program."""

import gzip
import math
import os

from scenarios.test_imaging import decode_png, encode_png, encode_volume, flow
from support.examples import ExampleCase


class ImagingFilesTest(ExampleCase):
    def imaging(self, *arguments, status=0):
        run = self.run_example(os.environ["IMAGING"], *arguments, "--cpu")
        if "built without" in run.stderr:
            self.skipTest(run.stderr)
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr if status else run.stdout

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

    def test_a_poor_registration_says_what_it_needs(self):
        self.write("dark.png", encode_png(lambda x, y: (x + y,), 0, 8))
        self.write("bright.png", encode_png(lambda x, y: (200 + x + y,), 0, 8))
        self.assertIn("be equally bright", self.imaging("register", "dark.png", "bright.png"))
