"""examples/imaging, built against an install, on the files that people have."""

import gzip
import math
import struct
import zlib

from support.environment import SOURCE_DIR
from support.examples import ExampleCase

ITK = SOURCE_DIR / "tests/data/itk"
WIDTH, HEIGHT = 19, 11
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
# The first column and row of each pass of an interlaced file, and its steps.
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
PASSES.append((0, 1, 1, 2))


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode_png(pixel, kind, bits, interlaced=False, chunks=b""):
    data = b""
    for left, top, across, down in PASSES if interlaced else [(0, 0, 1, 1)]:
        for y in range(top, HEIGHT, down):
            row = "".join(f"{v:0{bits}b}" for x in range(left, WIDTH, across) for v in pixel(x, y))
            row += "0" * (-len(row) % 8)
            data += b"\0" + int(row, 2).to_bytes(len(row) // 8, "big")
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, bits, kind, 0, 0, interlaced)
    parts = [chunk(b"IHDR", header), chunks, chunk(b"IDAT", zlib.compress(data))]
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts) + chunk(b"IEND", b"")


def decode_png(content):
    """The bits, and the rows of pixels, of a file that has neither a palette nor interlacing."""
    width, height, bits, kind = struct.unpack_from(">IIBB", content, 16)
    start = content.index(b"IDAT") + 4
    data = zlib.decompressobj().decompress(content[start:])
    size = CHANNELS[kind] * bits // 8
    rows, above = [], bytearray(size * (width + 1))
    for y in range(height):
        method, *stored = data[y * (size * width + 1) : (y + 1) * (size * width + 1)]
        row = bytearray(size)
        for i, byte in enumerate(stored):
            a, b, c = row[i], above[i + size], above[i]
            paeth = min((a, b, c), key=lambda v, guess=a + b - c: abs(guess - v))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[method]) % 256)
        layout = f">{CHANNELS[kind]}{'H' if bits == 16 else 'B'}"
        rows.append(list(struct.iter_unpack(layout, row[size:])))
        above = row
    return bits, rows


def flow(right, down):
    return (
        b"PIEH"
        + struct.pack("<ii", WIDTH, HEIGHT)
        + struct.pack("<ff", right, down) * WIDTH * HEIGHT
    )


def encode_volume(affine, shift, order="<", volumes=1):
    """A blob at (shift, 0, 0) in the world, in scaled 16-bit integers."""
    header = bytearray(352)
    struct.pack_into(order + "i", header, 0, 348)
    struct.pack_into(order + "8h", header, 40, 4, 18, 16, 14, volumes, 1, 1, 1)
    struct.pack_into(order + "2h2x11f", header, 70, 4, 16, *[1.0] * 8, 352, 0.5, 10)
    struct.pack_into(order + "h24x12f", header, 254, 1, *(v for row in affine for v in row))
    header[344:348] = b"n+1\0"
    values = []
    for index in ((i, j, k, 1) for k in range(14) for j in range(16) for i in range(18)):
        x, y, z = (sum(a * b for a, b in zip(row, index)) for row in affine)
        values.append(round(2000 * math.exp(-((x - shift) ** 2 + y * y + z * z) / 40)))
    return bytes(header) + struct.pack(f"{order}{len(values)}h", *values) * volumes


def decode_volume(path):
    content = gzip.decompress(path.read_bytes())
    return content[:352], [v for (v,) in struct.iter_unpack("<f", content[352:])]


class ImagingTest(ExampleCase):
    def imaging(self, *arguments, status=0):
        run = self.run_example(self.program, *arguments, CUDA_VISIBLE_DEVICES="")
        if "built without" in run.stderr:
            self.skipTest(run.stderr)
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr if status else run.stdout

    def pixels(self, name):
        return decode_png((self.folder / name).read_bytes())

    def test_the_example(self):
        self.program = self.build_example("imaging") / "imaging"
        for check in sorted(name for name in dir(self) if name.startswith("check_")):
            with self.subTest(check):
                getattr(self, check)()

    def check_it_draws_its_own_picture(self):
        self.assertRegex(
            self.imaging(),
            r"(?s)^Device: CPU, because .*Denoising +[1-9]\d%.*cut by 99.*Wrote imaging.png",
        )
        self.assertEqual(
            (self.folder / "imaging.png").read_bytes()[16:24].hex(), "000002dc000001e6"
        )

    def check_every_kind_of_png_keeps_its_samples(self):
        self.write("right.flo", flow(1, 0))
        gamma = chunk(b"gAMA", struct.pack(">I", 100000))
        kinds = [(0, 1), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (4, 8), (4, 16), (6, 8), (6, 16)]
        for number, (kind, bits) in enumerate(kinds):
            top = 2**bits - 1

            def pixel(x, y, kind=kind, top=top):
                values = [(x * 7919 + y * y * 613 + 97 * c) % (top + 1) for c in range(4)]
                return (*values[: CHANNELS[kind] - 1], values[3] | (kind >= 4))

            self.write("in.png", encode_png(pixel, kind, bits, number % 3 == 0, gamma))
            self.imaging("warp", "in.png", "right.flo")
            gain = 1 if bits == 16 else 255 // top
            outside = (0,) * CHANNELS[kind]
            expected = [
                [tuple(gain * v for v in pixel(x, y)) for x in range(1, WIDTH)] + [outside]
                for y in range(HEIGHT)
            ]
            self.assertEqual(self.pixels("in-warped.png"), (max(bits, 8), expected), (kind, bits))
            self.assertIn(gamma, (self.folder / "in-warped.png").read_bytes())

    def check_a_palette_with_transparency_is_denoised_and_deformed(self):
        palette = chunk(b"PLTE", bytes([0, 0, 0, 200, 100, 50, 220, 120, 70])) + chunk(
            b"tRNS", b"\0"
        )

        def index(x, y):
            return (1 + (x + y) % 2 if 4 <= x <= 10 and 3 <= y <= 7 else 0,)

        self.write("my icon.png", encode_png(index, 3, 2, True, palette))
        self.imaging("denoise", "my icon.png", "--strength", "0.1")
        rows = self.pixels("my icon-denoised.png")[1]
        self.assertAlmostEqual(rows[5][7][0], rows[5][6][0], delta=1)
        self.assertEqual((rows[5][7][3], rows[0][0][3]), (255, 0))

        self.imaging("deform", "my icon.png", "4,3:9,4", "10,7:15,8", "-o", "new/folder")
        rows = self.pixels("new/folder/my icon-deformed.png")[1]
        self.assertEqual((rows[6][12], rows[5][7][3]), ((200, 100, 50, 255), 0))
        self.assertIn(
            "0,0:1,1 starts outside", self.imaging("deform", "my icon.png", "0,0:1,1", status=1)
        )

    def check_the_brain_pair_and_its_saved_displacement(self):
        moving = ITK / "BrainProtonDensitySliceBorder20.png"
        output = self.imaging("register", moving, ITK / "BrainProtonDensitySliceBSplined10.png")
        self.assertRegex(output, r"cut by 99\.\d%, least Jacobian 0\.[5-9]")
        self.imaging("warp", moving, moving.stem + "-displacement.flo")
        registered, warped = (
            self.folder / f"{moving.stem}-{n}.png" for n in ("registered", "warped")
        )
        self.assertEqual(registered.read_bytes(), warped.read_bytes())

    def check_volumes_are_registered_in_the_world(self):
        straight = [(2, 0, 0, -17), (0, 2, 0, -15), (0, 0, 2, -13)]
        turned = [(0, -2, 0, 16), (0, 0, 2.5, -15), (1.5, 0, 0, -12)]  # voxel (8, 8, 6) is at 0
        self.write("moving.nii.gz", gzip.compress(encode_volume(straight, 3, ">")))
        self.write("moving.nii", encode_volume(straight, -3))  # which must not be taken for it
        self.write("fixed.nii", encode_volume(turned, 0))
        self.imaging("register", "moving.nii.gz", "fixed.nii")
        middle, count = (6 * 16 + 8) * 18 + 8, 18 * 16 * 14
        header, field = decode_volume(self.folder / "moving-displacement.nii.gz")
        for found, wanted in zip(field[middle::count], (3, 0, 0)):
            self.assertAlmostEqual(found, wanted, delta=0.5)
        self.assertEqual(header[280:328], (self.folder / "fixed.nii").read_bytes()[280:328])

        self.imaging("warp", "moving.nii.gz", "moving-displacement.nii.gz")
        warped = decode_volume(self.folder / "moving-warped.nii.gz")[1]
        self.assertAlmostEqual(warped[middle], 1010, delta=80)
        self.write("series.nii", encode_volume(straight, 0, volumes=2))
        self.assertIn("holds 2 volumes", self.imaging("denoise", "series.nii", status=1))
        self.write("cut.nii", encode_volume(straight, 0)[:-2])
        self.assertIn("cut.nii: it is cut short", self.imaging("denoise", "cut.nii", status=1))

    def check_bad_input_is_named_and_no_input_is_lost(self):
        good = encode_png(lambda x, y: (x * y,), 0, 8)
        for content, problem in (
            (good[:60], "it is cut short"),
            (good[:30] + b"???" + good[33:], "IHDR: CRC error"),
            (b"", "it is empty"),
            (b"\xff\xd8\xff\xe0", "it is a JPEG file"),
        ):
            self.write("bad.png", content)
            self.assertIn(f"read bad.png: {problem}", self.imaging("denoise", "bad.png", status=1))
        self.assertIn("?[2J: No such file", self.imaging("denoise", "\x1b[2J", status=1))

        self.write("a.png", good)
        earlier = self.write("a-registered.png", good)
        self.assertIn("is an input", self.imaging("register", "a.png", earlier, status=1))
        self.assertEqual(earlier.read_bytes(), good)
        self.assertIn("error[no-gpu]", self.imaging("denoise", "a.png", "--gpu", status=1))
        self.assertIn("'0,1'", self.imaging("denoise", "a.png", "--strength", "0,1", status=2))
        self.assertIn("takes a moving and a fixed", self.imaging("register", "a.png", status=2))
        self.assertEqual(list(self.folder.glob("a-denoised*")), [])
