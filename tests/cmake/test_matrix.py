"""fdtdk-matrix, as it is installed, on other projects than ours."""

import json
import os
import shutil
import subprocess
import unittest

from support.cmake_project import KERNEL, ProjectTestCase, Result, installed_package, write
from support.environment import SOURCE_DIR, TOOLKITS_DIR, toolkit

STOCK = """
cmake_minimum_required(VERSION 3.20)
project(stock LANGUAGES CUDA)
add_library(mine kernel.cu)
"""


class MatrixCase(ProjectTestCase):
    def matrix(self, *arguments):
        done = subprocess.run(
            [installed_package() / "bin/fdtdk-matrix", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return Result(done.returncode, done.stdout)

    def table(self, lanes, **defaults):
        content = {"schema": 1, "defaults": {"gpus": ["H100@580"], **defaults}, "lanes": lanes}
        return write(self.folder() / "lanes.json", json.dumps(content))


class MatrixLanesTest(MatrixCase):
    def setUp(self):
        toolkit("12.4")  # Where ci/test could install that, conda-forge can be reached.
        local = TOOLKITS_DIR.parent / "bin/micromamba"
        conda = next(filter(None, map(shutil.which, ("micromamba", local, "mamba", "conda"))), None)
        if conda is None:
            raise unittest.SkipTest("there is no micromamba, mamba or conda")
        os.environ.setdefault("CONDA_PKGS_DIRS", str(TOOLKITS_DIR.parent / "conda-packages"))
        self.options = ["--conda", conda, "--work", TOOLKITS_DIR.parent / "matrix-test"]

    def test_the_example_passes_without_a_toolkit_and_with_one(self):
        if not list(installed_package().glob("lib*/libfdtdk_runtime.*")):
            self.skipTest("the libraries were not built")
        source = SOURCE_DIR / "examples/own-kernels"
        result = self.matrix("--source", source, *self.options, "no-toolkit", "cuda-12.4")
        self.assert_passes(result, "| no-toolkit | NVRTC 11.0 |", "| cuda-12.4 | 12.4 |")
        self.assertRegex(result.output, r"\| compute_35 +\| \d+ s +\| passed")
        self.assertRegex(result.output, r"\| sm_80 sm_90 compute_35 compute_90 \| \d+ s +\| passed")

    def test_a_stock_project_and_each_way_to_fail(self):
        other = toolkit("13.0") / "bin/nvcc"
        source = write(self.folder() / "CMakeLists.txt", STOCK).parent
        write(source / "kernel.cu", KERNEL)
        lanes = [
            {"name": "good"},
            {"name": "absent", "cuda": "12.77"},
            {"name": "other", "options": [f"-DCMAKE_CUDA_COMPILER={other}"]},
            {"name": "old-gpu", "gpus": ["V100@535"]},
        ]
        table = self.table(lanes, cuda="12.4", options=["-DCMAKE_CUDA_ARCHITECTURES=90"])
        result = self.matrix("--source", source, "--table", table, *self.options)
        self.assertEqual(result.status, 1, result.output)
        self.assert_fails(
            result,
            "absent: FAILED to set up: cannot install cuda-version=12.77",
            "other: FAILED to configure: it took another toolkit than the lane's",
            "old-gpu: FAILED to check",
            "error[no-kernel-image]",
        )
        self.assertRegex(result.output, r"\| good .*\| sm_90 compute_90 .*\| passed")

    def test_a_toolkit_that_cmake_never_heard_of_shows_in_the_images(self):
        source = write(
            self.folder() / "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(sly LANGUAGES CXX)\n"
            f'add_custom_command(OUTPUT k.o COMMAND "{toolkit("13.0")}/bin/nvcc" -arch=sm_90\n'
            '  -c "${CMAKE_SOURCE_DIR}/kernel.cu" -o k.o)\n'
            "add_library(mine STATIC k.o)\n"
            "set_target_properties(mine PROPERTIES LINKER_LANGUAGE CXX)",
        ).parent
        write(source / "kernel.cu", KERNEL)
        table = self.table([{"name": "sly", "cuda": "12.4"}])
        result = self.matrix("--source", source, "--table", table, *self.options)
        self.assert_fails(result, "another toolkit than the lane's built", "is from CUDA 13.0")


class MatrixTableTest(MatrixCase):
    def test_ours_has_every_lane_that_is_promised(self):
        result = self.matrix("--table", SOURCE_DIR / "ci/lanes.json", "--list")
        self.assert_passes(result)
        toolkits = {f"cuda-{release}" for release in ("12.0", "12.4", "12.9", "13.0", "13.2")}
        promised = {"no-toolkit", "nvrtc-11.0", "cmake-3.20", "cmake-newest", "gcc-9", "clang-10"}
        promised.add("no-unity")
        self.assertLessEqual(toolkits | promised, set(json.loads(result.output)))

    def test_a_table_saved_on_windows_is_read(self):
        table = self.table([{"name": "a"}])
        text = table.read_text()
        for encoding in ("utf-8-sig", "utf-16"):
            table.write_text(text, encoding=encoding)
            self.assert_passes(self.matrix("--table", table, "--list"), '["a"]')

    def test_a_wrong_table_is_refused_by_name(self):
        for lanes, message in (
            ([], "at least one lane"),
            (
                [{"name": "a", "cuda": 12.4}],
                'lane 1: "cuda" is 12.4, and must be a release in quotes',
            ),
            ([{"name": "a", "cdua": "12.4"}], 'there is no key "cdua"'),
            ([{"name": "../a"}], '"name" is "../a"'),
            ([{"name": "a"}, {"name": "a"}], "two lanes are named a"),
            ([{"name": "a", "gpus": []}], 'has no "gpus"'),
        ):
            result = self.matrix("--table", self.table(lanes), "--list")
            self.assertEqual(result.status, 2)
            self.assert_fails(result, "error[invalid-argument]", message)
        unknown = self.matrix("--table", self.table([{"name": "a"}]), "b")
        self.assert_fails(unknown, "there is no lane 'b'. The lanes are: a")
        self.assert_fails(self.matrix("--table", "/nowhere.json"), "No such file or directory")
