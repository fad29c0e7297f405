"""What NVIDIA, PyTorch and others really ship."""

import re
from collections import Counter

from support.environment import package, toolkit
from support.ptxcheck_case import PtxcheckCase, brief


def gpus(driver, *names):
    return [f"--gpu={name}@{driver}" for name in names]


def by_name(results):
    return {(r["members"] or [r["file"]])[-1].split("/")[-1]: r for r in results}


class CuobjdumpAgreementTest(PtxcheckCase):
    def test_every_library_of_the_toolkit_has_the_same_images(self):
        """cuobjdump looks in the fatbin sections only, and lists no f suffix and no LTO."""
        cuobjdump = toolkit("13.2") / "bin/cuobjdump"
        files = self.inspect(package("libraries-13.0", "targets/*/lib"))
        self.assertGreaterEqual(len(files), 18)
        for file in files:
            with self.subTest(file["file"]):
                ours = Counter(
                    (image["kind"], image["arch"].split("_")[1].rstrip("f"))
                    for module in file["modules"]
                    if module["role"] != "embedded"
                    for image in module["images"]
                    if image["kind"] != "lto"
                )
                listing = self.tool(cuobjdump, "-all", "-lelf", "-lptx", file["file"])
                theirs = Counter(
                    ("ptx" if kind == "ptx" else "sass", arch)
                    for arch, kind in re.findall(
                        r"\.sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE
                    )
                )
                self.assertEqual(ours, theirs)


class NvidiaLibrariesTest(PtxcheckCase):
    def test_cuda_13_raises_no_alarm_on_its_gpus(self):
        libraries = package("libraries-13.0")
        results = self.check(
            0,
            libraries,
            *gpus(580, "T4", "A100", "A40", "L4", "H100", "B200", "B300", "12.0", "12.1"),
        )
        self.assertEqual(
            {r["verdict"] for r in results} - {"no-device-code", "jit"}, {"native", "partial"}
        )

    def test_cuda_13_fails_on_what_it_left_behind(self):
        cublas = package("libraries-13.0", "lib/libcublas.so.13")
        self.assert_verdict(1, "fails 209 no-kernel-image", cublas, "--no-deps", "--gpu=V100@580")
        self.assert_verdict(1, "fails 35 driver-too-old", cublas, "--no-deps", "--gpu=A100@535")

    def test_cublas_12_runs_on_older_drivers_of_its_major_version(self):
        targets = [
            *gpus(525, "P100", "V100", "T4", "A100", "L4", "H100"),
            *gpus(570, "B200", "12.0"),
        ]
        results = self.check(0, package("cublas-12", "*.whl"), *targets)
        self.assertIn("libcublasLt.so.12", by_name(results))

    def test_cuda_11(self):
        toolkit_11 = package("cudatoolkit-11.0")
        self.check(0, toolkit_11, *gpus("450.51.05", "K80", "P100", "V100", "T4", "A100"))
        curand = toolkit_11 / "lib/libcurand.so.10"
        (file,) = self.inspect(curand)
        self.assertEqual(file["toolkit"], "11.0")
        self.assertIn(
            "sm_35", {image["arch"] for module in file["modules"] for image in module["images"]}
        )
        self.assert_verdict(0, "jit", curand, "--gpu=H100@580")
        self.assert_verdict(1, "fails 35 driver-too-old", curand, "--gpu=V100@440")


class WheelsTest(PtxcheckCase):
    def test_pytorch(self):
        supported = gpus(525, "M60", "P100", "V100", "T4", "A100", "A40", "L4", "H100")
        results = self.check(1, package("torch", "*.whl"), *supported, "--gpu=B200@580")
        alarms = [
            r
            for r in results
            if r["verdict"] in ("fails", "unknown")
            or (r["verdict"] == "partial" and not r["deliberate"])
        ]
        self.assertEqual({r["gpu"] for r in alarms}, {"B200"})
        self.assertEqual(brief(by_name(alarms)["libtorch_cuda.so"]), "fails 209 no-kernel-image")

    def test_windows(self):
        wheel = package("curand-windows", "*.whl")
        result = self.assert_verdict(0, "native", wheel, "--gpu=RTX 4090@528.33", "--os=windows")
        self.assertEqual(result["members"], ["nvidia/curand/bin/curand64_10.dll"])
        self.assert_verdict(
            1, "fails 35 driver-too-old", wheel, "--gpu=RTX 4090@527.41", "--os=windows"
        )

    def test_aarch64(self):
        wheel = package("curand-aarch64", "*.whl")
        self.assertEqual(self.inspect(wheel)[0]["host"], "aarch64")
        self.assert_verdict(0, "native", wheel, "--gpu=GH200@570")

    def test_fdtdz(self):
        def causes(status, driver, *options):
            source = package("fdtdz", "*.tar.gz")
            results = self.check(status, source, f"--gpu=V100@{driver}", *options)
            return {finding["cause"] for result in results for finding in result["findings"]}

        self.assertEqual(causes(1, "470.57.02"), {"ptx-too-new", "no-kernel-image"})
        # A few of its kernels exist for compute capability 7.5 alone.
        self.assertEqual(causes(0, "535"), {"alternative-used", "for-newer-gpus"})
        self.assertEqual(causes(1, "535", "--strict"), {"alternative-used", "for-newer-gpus"})
