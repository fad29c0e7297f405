"""Which toolkit and host compiler win: preferences, explicit settings and bounds."""

import os

from support.cmake_project import (
    ProjectTestCase,
    cmake_list,
    installed_package,
    on_path,
    require_program,
    write,
)
from support.environment import toolkit


def hints(*versions):
    return cmake_list(*map(toolkit, versions))


def nvcc(version):
    return toolkit(version) / "bin/nvcc"


class PreferenceTest(ProjectTestCase):
    def configure(self, arguments, env=None, **variables):
        project = self.project(f"fdtdk_select_toolkit({arguments})")
        return project.configure(
            env=env, FDTDK_TOOLKIT_HINTS=hints("12.4", "13.2", "12.9", "13.0"), **variables
        )

    def test_the_newest_that_fits_wins(self):
        self.assert_chooses(self.configure("GPUS H100 DRIVER 580"), toolkit("13.2"))
        self.assert_chooses(
            self.configure("GPUS H100 DRIVER 535.104.05"),
            toolkit("12.9"),
            "CUDA 11.8 to 12.9; H100 (9.0) needs CUDA 11.8 or later; driver 535.104.05",
        )

    def test_the_environment_wins_where_it_fits(self):
        shell = {**on_path(toolkit("12.4")), "CUDA_HOME": str(toolkit("13.0"))}
        self.assert_chooses(self.configure("GPUS A100", shell), toolkit("12.4"), "(on PATH)")
        self.assert_chooses(
            self.configure("GPUS A100 MIN_VERSION 12.8", shell),
            toolkit("13.0"),
            "(CUDA_HOME)",
            "since MIN_VERSION needs CUDA 12.8 or later",
        )

    def test_a_version_is_taken_over_the_environment(self):
        shell = on_path(toolkit("13.0"))
        self.assert_chooses(self.configure("VERSION 12.4", shell), toolkit("12.4"))
        self.assert_chooses(self.configure("", shell, FDTDK_CUDA_VERSION=12), toolkit("12.9"))

    def test_a_version_is_never_replaced(self):
        self.assert_fails(self.configure("VERSION 12.6"), "12.6 is required", "cuda-nvcc=12.6")
        self.assert_fails(
            self.configure("GPUS V100 VERSION 13.0"),
            "V100 (7.0) needs CUDA 12.9 or earlier",
            "drop the requirement for version 13.0",
        )
        self.assert_fails(
            self.configure("VERSION 12.4", FDTDK_CUDA_VERSION="13.0"),
            "error[wrong-toolkit]: the project requires VERSION 12.4",
        )

    def test_the_standard_sets_a_minimum(self):
        self.assert_fails(self.configure("CXX_STANDARD 23"), "lacks C++23", "cuda-nvcc=13.3")
        self.assert_fails(
            self.configure("GPUS V100 DRIVER 470 CXX_STANDARD 20"),
            "error[driver-too-old]: no single CUDA toolkit",
            "C++20 needs CUDA 12.0 or later",
            "lower the project's requirement",
        )


class ExplicitSettingTest(ProjectTestCase):
    def settings(self, version):
        return [
            ("CMAKE_CUDA_COMPILER", {}, {"CMAKE_CUDA_COMPILER": nvcc(version)}),
            ("CUDACXX", {"CUDACXX": f"{nvcc(version)} -lineinfo"}, {}),
            ("CUDAToolkit_ROOT", {}, {"CUDAToolkit_ROOT": toolkit(version)}),
            ("CUDAToolkit_ROOT", {"CUDAToolkit_ROOT": str(toolkit(version))}, {}),
        ]

    def configure(self, env, variables):
        shell = {**on_path(toolkit("12.9")), **env}
        return self.project().configure(env=shell, FDTDK_GPUS="V100", **variables)

    def test_an_explicit_toolkit_that_fits_is_used(self):
        for name, env, variables in self.settings("12.4"):
            with self.subTest(name):
                result = self.configure(env, variables)
                self.assert_chooses(result, toolkit("12.4"), f"set by {name}")

    def test_an_explicit_toolkit_that_does_not_fit_is_refused(self):
        for name, env, variables in self.settings("13.0"):
            with self.subTest(name):
                self.assert_fails(
                    self.configure(env, variables),
                    f"error[wrong-toolkit]: {name} selects CUDA 13.0",
                    "[arch-dropped-by-toolkit]",
                    f"fits. To have it chosen, unset {name}",
                )

    def test_a_setting_that_names_no_toolkit_is_refused(self):
        for name in ("CMAKE_CUDA_COMPILER", "CUDAToolkit_ROOT"):
            result = self.configure({}, {name: "/no/such/place"})
            self.assert_fails(result, f"error[toolkit-not-found]: {name} is '/no/such/place'")

    def test_explicit_settings_must_agree(self):
        result = self.configure(
            {"CUDACXX": str(nvcc("12.4"))}, {"CUDAToolkit_ROOT": toolkit("12.9")}
        )
        self.assert_fails(result, "CUDACXX selects CUDA 12.4", "CUDAToolkit_ROOT selects CUDA 12.9")


class AlreadyEnabledTest(ProjectTestCase):
    def test_the_compiler_in_use_is_checked_and_its_default_architecture_replaced(self):
        project = self.project(
            "fdtdk_select_toolkit(GPUS V100 DRIVER 535)\nadd_library(mine OBJECT kernel.cu)", "CUDA"
        )
        shell = on_path(toolkit("13.0"), toolkit("12.4"))
        refused = project.configure(env=shell)
        self.assert_fails(refused, "has already enabled CUDA with CUDA 13.0", "sm_70")

        fixed = project.paste(refused.command_after("configure afresh:"), shell)
        self.assert_chooses(fixed, toolkit("12.4"))
        self.assertEqual(project.cached("CMAKE_CUDA_ARCHITECTURES"), "70")

    def test_a_newly_loaded_toolkit_is_noticed(self):
        project = self.project(languages="CUDA")
        first = project.configure(env=on_path(toolkit("12.4")), FDTDK_GPUS="A100")
        self.assert_chooses(first, toolkit("12.4"), "already in use")
        self.assert_chooses(project.configure(), toolkit("12.4"))
        result = project.configure(env=on_path(toolkit("13.0")))
        self.assert_fails(result, "stale", "with CUDA 12.4", "now CUDA 13.0")

        # With the package in the environment, CMake's second pass gets as far as the call.
        shell = {"CMAKE_PREFIX_PATH": str(installed_package())}
        wiped = project.configure(env=shell, CMAKE_CUDA_COMPILER=nvcc("13.0"))
        self.assert_fails(wiped, "CMake wipes this build folder's cache", "now selects CUDA 13.0")
        self.assertIn("-DFDTDK_GPUS=A100", wiped.command_after("configure afresh"))
        self.assertNotIn("broad default", wiped.output)

    def test_a_subproject_shares_the_toolkit_and_the_fleet(self):
        project = self.project(
            "fdtdk_select_toolkit(GPUS V100 A100 QUIET)\n"
            "add_subdirectory(sub)\n"
            'message(STATUS "top: ${CMAKE_CUDA_ARCHITECTURES}.")'
        )
        shell = on_path(toolkit("12.4"), toolkit("12.9"))
        project.write("sub/CMakeLists.txt", "fdtdk_select_toolkit(CXX_STANDARD 17)")
        self.assert_chooses(project.configure(env=shell), toolkit("12.4"), "V100 (7.0) and A100")
        project.write("sub/CMakeLists.txt", "fdtdk_select_toolkit(GPUS H100)")
        self.assert_passes(project.configure(env=shell), "Images: sm_90", "top: 70-real;80.")
        project.write("sub/CMakeLists.txt", "fdtdk_select_toolkit(GPUS B200)")
        self.assert_fails(project.configure(env=shell), "an earlier call", "sm_100")


class HostCompilerTest(ProjectTestCase):
    def setUp(self):
        self.real = require_program(os.environ.get("CXX", "g++"))
        too_new = self.wrapper("g++", self.real, "-U__GNUC__", "-D__GNUC__=99", "-w")
        self.too_new = too_new / "bin/g++"
        self.shell = on_path(toolkit("12.9"))

    def test_a_refused_compiler_gives_way_to_an_accepted_one(self):
        project = self.project()
        self.assert_passes(project.configure(env={**self.shell, "CXX": str(self.too_new)}))
        self.assertNotIn(project.cached("CMAKE_CUDA_HOST_COMPILER"), (None, str(self.too_new)))

    def test_the_projects_compiler_comes_first(self):
        own = self.wrapper("my-g++", self.real) / "bin/my-g++"
        project = self.project()
        self.assert_passes(project.configure(env=self.shell, CMAKE_CXX_COMPILER=own))
        self.assertEqual(project.cached("CMAKE_CUDA_HOST_COMPILER"), str(own))

    def test_an_explicit_compiler_is_refused_in_the_headers_words(self):
        for result in (
            self.project().configure(env=self.shell, CMAKE_CUDA_HOST_COMPILER=self.too_new),
            self.project().configure(env={**self.shell, "CUDAHOSTCXX": str(self.too_new)}),
        ):
            self.assert_fails(
                result, "[host-compiler-unsupported]", "gcc versions later than 14 are not"
            )

    def test_a_glibc_clash_is_explained_and_a_fixed_toolkit_chosen(self):
        # What glibc 2.41 adds to math.h.
        headers = self.folder()
        write(
            headers / "math.h",
            '#include_next <math.h>\nextern "C" double sinpi(double) noexcept(true);\n',
        )
        write(
            headers / "features.h",
            "#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 41\n"
            "#undef __GLIBC_USE_ISOC23\n#define __GLIBC_USE_ISOC23 1\n",
        )
        write(headers / "cmath", "#include_next <cmath>\n#include <math.h>\n")
        compiler = self.wrapper("g++", self.real, "-I", headers) / "bin/g++"
        self.assert_fails(
            self.project().configure(env=self.shell, CMAKE_CUDA_HOST_COMPILER=compiler),
            "[host-libc-too-new]",
            "glibc 2.41 declares sinpi",
            "CUDA 13.0 fixes that",
        )
        both = on_path(toolkit("12.9"), toolkit("13.2"))
        result = self.project().configure(env=both, CMAKE_CUDA_HOST_COMPILER=compiler)
        self.assert_chooses(result, toolkit("13.2"))
