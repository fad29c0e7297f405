"""The package as a citizen of other people's projects."""

import shutil
import unittest

from support.cmake_project import ProjectTestCase, installed_package, on_path
from support.environment import SOURCE_DIR, toolkit

# A static build's libraries need their dependencies.
SYSTEM_LIBRARIES = {"CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "ON"}

REPORT_TARGETS = """
foreach(name ptxcheck runtime fdtd image)
  if(TARGET FdtdKernels::${name})
    string(APPEND targets " ${name}")
  endif()
endforeach()
message(STATUS "targets:${targets}.")
"""


def require_libraries():
    if not list(installed_package().glob("share/cmake/FdtdKernels/*-fdtd-targets.cmake")):
        raise unittest.SkipTest("this build has no libraries (FDTDK_KERNELS=off)")


class ComponentTest(ProjectTestCase):
    def find(self, arguments, languages="NONE", body=""):
        package = f"find_package(FdtdKernels {arguments})"
        return self.project(REPORT_TARGETS + body, languages, package).configure(**SYSTEM_LIBRARIES)

    def test_a_project_with_no_language_gets_the_toolchain_alone(self):
        self.assert_passes(self.find("0.1 REQUIRED COMPONENTS toolchain"), "targets: ptxcheck.")
        self.assert_passes(self.find("REQUIRED"), "targets: ptxcheck.")

    def test_each_component_loads_only_what_it_needs(self):
        require_libraries()
        self.assert_passes(self.find("REQUIRED toolchain", "CXX"), "targets: ptxcheck.")
        self.assert_passes(self.find("REQUIRED fdtd", "CXX"), "targets: runtime fdtd.")
        self.assert_passes(self.find("REQUIRED image", "CXX"), "targets: runtime image.")
        self.assert_passes(self.find("REQUIRED", "CXX"), "targets: ptxcheck runtime fdtd image.")
        self.assert_fails(self.find("REQUIRED fdtd"), "'fdtd' needs the CXX language")

    def test_a_missing_component_fails_at_find_package(self):
        self.assert_fails(self.find("REQUIRED COMPONENTS fft"), "There is no component 'fft'")
        self.assert_passes(
            self.find(
                "REQUIRED toolchain OPTIONAL_COMPONENTS image",
                body='message(STATUS "image: ${FdtdKernels_image_FOUND}")',
            ),
            "image: FALSE",
        )

    def test_a_copy_of_the_cmake_folder_works_without_an_install(self):
        project = self.project(package="include(vendored/toolchain.cmake)")
        shutil.copytree(SOURCE_DIR / "cmake", project.source / "vendored")
        self.assert_chooses(project.configure(env=on_path(toolkit("13.0"))), toolkit("13.0"))


class CitizenTest(ProjectTestCase):
    def setUp(self):
        self.shell = on_path(toolkit("13.0"))

    def test_quiet(self):
        for project in (
            self.project("fdtdk_select_toolkit(QUIET)"),
            self.project(package="find_package(FdtdKernels QUIET COMPONENTS toolchain)"),
        ):
            result = project.configure(env=self.shell)
            self.assert_passes(result)
            self.assertNotIn("FdtdKernels", result.output)

    def test_no_stray_variables_policies_or_warnings(self):
        project = self.project(
            """
            fdtdk_select_toolkit(GPUS A100)
            fdtdk_add_kernels(k SOURCES kernel.cu)
            fdtdk_check_target(k)
            get_directory_property(after VARIABLES)
            get_directory_property(cached CACHE_VARIABLES)
            list(REMOVE_ITEM after ${before} ${cached} before)
            list(FILTER after EXCLUDE REGEX "^FdtdKernels_")
            cmake_policy(GET CMP0116 policy)
            message(STATUS "new: ${after}. policy: ${policy}")
            """,
            "CXX",
            "cmake_policy(VERSION 3.15)\nget_directory_property(before VARIABLES)\n"
            "find_package(FdtdKernels REQUIRED COMPONENTS toolchain)",
        )
        result = project.configure("-Werror=dev", env=self.shell)
        self.assert_passes(
            result,
            "new: FDTDK_COMPUTE_SANITIZER;FDTDK_CUOBJDUMP;FDTDK_LIBDEVICE;FDTDK_TOOLKIT_ROOT;"
            "FDTDK_TOOLKIT_SERVES_FLEET;FDTDK_TOOLKIT_VERSION. policy: --",
        )

    def test_the_projects_variables_do_not_leak_in(self):
        # Every word in the package that could name a variable, set to something harmful.
        project = self.project(
            """
            file(GLOB_RECURSE files "${FdtdKernels_DIR}/*.cmake")
            foreach(file IN LISTS files)
              file(READ "${file}" text)
              string(REGEX MATCHALL "[a-z][a-z0-9_]*" own "${text}")
              list(APPEND all_words ${own})
            endforeach()
            list(REMOVE_DUPLICATES all_words)
            foreach(Word IN LISTS all_words)
              set(${Word} "13;polluted")
            endforeach()
            fdtdk_select_toolkit(GPUS A100 H100@580 FEATURES bf16)
            fdtdk_add_kernels(k SOURCES kernel.cu DEFINITIONS A VARIANT fast FEATURES clusters)
            fdtdk_check_target(k)
            """,
            "CXX",
        )
        result = project.configure(env=self.shell)
        self.assert_chooses(result, toolkit("13.0"), "Images: sm_80 sm_90 compute_90")
        self.assertNotIn("polluted", result.output)
        for path in project.build_dir.rglob("*"):
            if path.is_file():
                self.assertNotIn(b"polluted", path.read_bytes(), path)

    def test_find_cudatoolkit_agrees_with_the_choice(self):
        project = self.project(
            "fdtdk_select_toolkit(GPUS V100)\nfind_package(CUDAToolkit REQUIRED)\n"
            'message(STATUS "found ${CUDAToolkit_VERSION}")',
            "CXX",
        )
        result = project.configure(env=on_path(toolkit("13.0"), toolkit("12.4")))
        self.assert_passes(result, "found 12.4")

    def test_libraries_found_earlier_in_another_toolkit_are_warned_of(self):
        project = self.project("find_package(CUDAToolkit)\nfdtdk_select_toolkit(GPUS V100)", "CXX")
        result = project.configure(env=on_path(toolkit("13.0"), toolkit("12.4")))
        self.assert_passes(result, "warning[wrong-toolkit]", "has found CUDA 13.0")


class OwnKernelsExampleTest(ProjectTestCase):
    def test_both_programs_build_pass_the_check_and_say_when_there_is_no_gpu(self):
        require_libraries()
        project = self.project()
        project.source = SOURCE_DIR / "examples/own-kernels"
        shell = on_path(toolkit("13.2"))
        result = project.configure(
            env=shell, FDTDK_GPUS="H100", FDTDK_DRIVER=580, **SYSTEM_LIBRARIES
        )
        self.assert_chooses(result, toolkit("13.2"))
        self.assert_passes(project.build(env=shell))
        self.assert_passes(project.ctest(), "blur_cuda.fleet", "blur_embedded.fleet")
        for program in ("blur_cuda", "blur_embedded"):
            hidden = project.run([project.build_dir / program], {"CUDA_VISIBLE_DEVICES": ""})
            self.assert_fails(hidden, f"{program}: cannot", "a GPU")
