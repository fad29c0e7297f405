"""CMake's cache kept an old toolkit, and nvcc said "Unsupported gpu architecture".

The report is espressomd/espresso 1455. There, a feature left out of the build also went unseen.
"""

import subprocess

from support.cmake_project import ProjectTestCase, on_path
from support.environment import CMAKE, SOURCE_DIR, toolkit

OURS = """
fdtdk_select_toolkit()
enable_language(CUDA)
add_library(mine kernel.cu)
fdtdk_check_target(mine)
"""


class WrongToolkitTest(ProjectTestCase):
    def test_stock_cmake_takes_the_first_nvcc_and_we_take_the_one_that_fits(self):
        shell = on_path(toolkit("13.0"), toolkit("12.4"))
        stock = self.project(languages="CUDA", package="", body="")
        result = stock.configure(env=shell, CMAKE_CUDA_ARCHITECTURES=70)
        self.assert_fails(result, "Unsupported gpu architecture")

        ours = self.project(OURS)
        result = ours.configure(env=shell, FDTDK_GPUS="V100", FDTDK_DRIVER="535.104.05")
        self.assert_chooses(result, toolkit("12.4"), "Not: CUDA 13.0")
        self.assert_passes(ours.build(env=shell))
        self.assertEqual(ours.architectures("libmine.a"), ["compute_70", "sm_70"])

    def test_a_stale_cache_is_noticed_and_one_command_fixes_it(self):
        project = self.project(OURS)
        first = project.configure(env=on_path(toolkit("12.0")), FDTDK_GPUS="A100@580")
        self.assert_chooses(first, toolkit("12.0"))

        # New GPUs arrive, and the user loads the toolkit that knows them.
        shell = on_path(toolkit("13.0"))
        stopped = project.configure(env=shell, FDTDK_GPUS="A100@580;B200@580")
        self.assert_fails(stopped, "error[wrong-toolkit]", "with CUDA 12.0", "now CUDA 13.0")

        fixed = project.paste(stopped.command_after("configure afresh"), shell)
        self.assert_chooses(fixed, toolkit("13.0"), "identification is NVIDIA 13.0")
        self.assert_passes(project.build(env=shell))
        self.assertEqual(project.architectures("libmine.a"), ["compute_100", "sm_100", "sm_80"])

    def test_a_component_that_was_left_out_is_an_error(self):
        tools_only = self.folder()
        options = ["-DFDTDK_KERNELS=off", "-DBUILD_TESTING=OFF"]
        command = [CMAKE, "-S", str(SOURCE_DIR), "-B", str(tools_only), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        package = "find_package(FdtdKernels REQUIRED COMPONENTS image)"
        result = self.project("", "CXX", package).configure(
            FdtdKernels_DIR=tools_only / "CMakeFiles/package"
        )
        self.assert_fails(result, "The component 'image' was not built")
