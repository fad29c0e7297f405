"""check where a job gets another libcuda than the node's: containers and forward compatibility."""

import json

from support.environment import package
from support.job_case import JobCase, docker_image, module
from support.ptxcheck_case import recorded

NEEDS_575 = "cuda12.9-sm_70+compute_70.fatbin"  # on any GPU but a V100
OFFICIAL = (
    "NVIDIA_REQUIRE_CUDA=cuda>=12.9 brand=unknown,driver>=535,driver<536 "
    "brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=535,driver<536"
)


class ForwardCompatibilityTest(JobCase):
    def setUp(self):
        super().setUp()
        self.write("k", recorded(NEEDS_575))
        self.libraries = package("compat-575") / "cuda-compat"

    def test_they_are_offered_on_each_base_branch_of_their_note(self):
        for branch in (535, 550, 560, 565, 570):
            self.assert_report(1, f"k --gpu=A100@{branch}", "cuda-compat-impl=575.57.08")
        for target in ("A100@545", "RTX4090@550"):
            self.assertNotIn("cuda-compat", self.assert_report(1, f"k --gpu={target}"))

    def test_they_are_found_through_the_jobs_library_path(self):
        job = f"k --env LD_LIBRARY_PATH=/missing:{self.libraries}"
        self.assert_report(0, f"{job} --gpu=A100@550", "bring CUDA 12.9")
        self.assert_report(
            1, f"{job} --gpu=A100@545", "(803)", "work only over the branches 535, 550"
        )
        self.assert_report(1, f"{job} --gpu=A100@580", "(803)", "are older than this driver")
        self.assert_report(1, f"{job} --gpu=RTX4090@550", "(804)", "do not support this GPU")
        self.assert_report(3, f"{job} --gpu=8.9@550", "supported on data-centre GPUs")

    def test_a_fleet_declares_them_for_some_nodes(self):
        node = {"gpus": [{"name": "A100"}], "driver": "535.104.05"}
        nodes = [
            {**node, "hosts": ["old"]},
            {**node, "hosts": ["new"], "forward_compatibility": "575.57.08"},
        ]
        self.write("fleet.json", json.dumps({"schema": 1, "nodes": nodes}))
        self.assertEqual(self.assert_report(0, "k --fleet fleet.json --print-exclude"), "old\n")
        self.assertIn(
            '"forward_compatibility": "575.57.08"',
            self.ptxcheck("fleet", "--from", "fleet.json", "--json").stdout.replace('":"', '": "'),
        )

    def test_an_image_brings_its_own(self):
        files = {"opt/k": recorded(NEEDS_575)}
        self.write("plain.tar", docker_image(files, OFFICIAL))
        self.assert_report(1, "plain.tar --gpu=A100@535", "ptx-too-new")
        files["usr/local/cuda-12.9/compat/libcuda.so.575.57.08"] = (
            self.libraries / "libcuda.so.1"
        ).read_bytes()
        self.write("image.tar", docker_image(files, OFFICIAL))
        results = self.check(0, "image.tar", "--gpu=A100@535", "--gpu=H100@580")
        self.assertEqual(
            [r["verdict"] for r in results], ["jit", "jit", "no-device-code", "no-device-code"]
        )
        self.write("first.tar", docker_image(files, "LD_LIBRARY_PATH=/usr/local/cuda/compat"))
        self.assert_report(1, "first.tar --gpu=RTX4090@535", "do not support this GPU")
        for name, content in {**files, "etc/os-release": b""}.items():
            self.write(f"root/{name}", content)
        self.assert_report(1, "root --gpu=A100@535", "ptx-too-new")
        self.assert_report(0, "root --gpu=A100@535 --env LD_LIBRARY_PATH=/usr/local/cuda/compat")


class ContainerRulesTest(JobCase):
    def test_an_images_variables_count(self):
        stub = package("driver-stub", "lib/stubs/libcuda.so").read_bytes()
        files = {"k": recorded("cuda12.0-sm_80+compute_80.fatbin"), "stubs/libcuda.so.1": stub}
        for variable, status, phrase in [
            ("A=1", 0, "jit"),
            ("CUDA_DISABLE_PTX_JIT=1", 1, "jit-disabled"),
            ("LD_LIBRARY_PATH=/stubs", 1, "hides the driver"),
        ]:
            self.write("image.tar", docker_image(files, variable))
            self.assert_report(status, "image.tar --gpu=H100@580", phrase)

    def test_the_requirement_decides_whether_it_starts(self):
        self.write("image.tar", docker_image({"opt/k": module("80")}, "PATH=/bin", OFFICIAL))
        for target, status in {
            "A100@575": 0,
            "A100@535": 0,
            "A100@550": 1,
            "RTX4090@535": 1,
            "8.9@535": 3,
        }.items():
            with self.subTest(target):
                report = self.assert_report(status, f"image.tar --gpu={target}")
                self.assertEqual(
                    "its NVIDIA_REQUIRE_CUDA asks for cuda>=12.9" in report, status != 0
                )
        self.assert_report(0, "image.tar --gpu=A100@550 --env NVIDIA_DISABLE_REQUIRE=1")

    def test_an_absolute_link_stays_within_a_root_folder(self):
        self.write("host/libhost.so", self.make_library("libhost.so", [module("70")]))
        self.write("root/etc/os-release", "ID=debian")
        self.write(
            "root/usr/lib/libk.so",
            self.make_library(
                "libk.so",
                [module("80")],
                links=["libhost.so"],
                options=[f"-Wl,-rpath,{self.folder}/host"],
            ),
        )
        (self.folder / "root/usr/cuda").symlink_to(self.folder / "host")
        self.assertEqual(
            [r["file"] for r in self.check(0, "root", "--gpu=A100@580")], ["root/usr/lib/libk.so"]
        )
