"""Where fdtdk_select_toolkit finds toolkits, and what it notices about them."""

from pathlib import Path

from support.cmake_project import (
    ProjectTestCase,
    cmake_list,
    installed_package,
    on_path,
    require_program,
    write,
)
from support.environment import toolkit
from support.toolkit_trees import debian_tree, flat_tree, wheel_tree

SHOW_RESULTS = """
fdtdk_select_toolkit(GPUS H100)
foreach(name TOOLKIT_VERSION TOOLKIT_ROOT LIBDEVICE CUOBJDUMP COMPUTE_SANITIZER)
  message(STATUS "${name}=<${FDTDK_${name}}>")
endforeach()
"""


class LayoutTest(ProjectTestCase):
    def test_each_packaging_is_found_from_its_variable(self):
        layouts = [
            ("CUDA_HOME", ""),
            ("CUDA_PATH", ""),
            ("NVHPC_CUDA_HOME", ""),
            ("CONDA_PREFIX", "Library"),
            ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13"),
            ("PYTHONPATH", "nvidia/cu13"),
            ("NVHPC_ROOT", "cuda/13.0"),
            ("SPACK_ROOT", "opt/spack/linux-rocky9-zen3/gcc-11.4.1/cuda-13.0.2-abcdefg"),
            ("SPACK_ROOT", "opt/spack/linux-zen3/cuda-13.0.2-abcdefg"),
            ("CMAKE_PREFIX_PATH", "cuda-13.0"),
            ("CMAKE_PREFIX_PATH", "CUDA/13.0.2"),
            ("CMAKE_PREFIX_PATH", "nvidia/hpc_sdk/Linux_x86_64/25.9/cuda/13.0"),
            ("CMAKE_PREFIX_PATH", "NVIDIA GPU Computing Toolkit/CUDA/v13.0"),
        ]
        prefixes = {variable: self.folder() for variable, _ in layouts}
        roots = [flat_tree(prefixes[name] / place, toolkit("13.0")) for name, place in layouts]
        shell = {variable: str(prefix) for variable, prefix in prefixes.items()}
        # No CUDA 13 serves a V100, so the refusal lists every toolkit that was found.
        listed = [f"({root}/bin/nvcc) [arch-dropped-by-toolkit]" for root in roots]
        self.assert_fails(self.project().configure(env=shell, FDTDK_GPUS="V100"), *listed)

    def test_a_hint_may_hold_toolkits_and_have_any_name(self):
        parent = self.folder("my [cuda] toolkits")
        flat_tree(parent / "old", toolkit("12.9"))
        newest = flat_tree(parent / "new", toolkit("13.0"))
        self.assert_chooses(self.project().configure(FDTDK_TOOLKIT_HINTS=parent), newest)

    def test_debians_split_layout(self):
        usr = self.folder("usr")
        root = debian_tree(usr, toolkit("12.9"))
        result = self.project(SHOW_RESULTS).configure(env=on_path(usr))
        self.assert_chooses(result, root, "TOOLKIT_VERSION=<12.9>", "libdevice/libdevice.10.bc>")

    def test_a_wheel_links_its_own_runtime(self):
        root = wheel_tree(self.folder("cu13"), toolkit("13.0"))
        project = self.project(
            "fdtdk_select_toolkit(GPUS H100)\nenable_language(CUDA)\nadd_executable(app main.cu)"
        )
        project.write("main.cu", "int main() { int v; return cudaRuntimeGetVersion(&v) * 0; }")
        self.assert_chooses(project.configure(FDTDK_TOOLKIT_HINTS=root), root)
        self.assert_passes(project.build("--verbose"), f"{root}/lib")

    def test_links_and_wrappers_lead_to_the_real_toolkit(self):
        real = toolkit("13.0")
        linked = self.folder()
        (linked / "bin").mkdir()
        (linked / "bin/nvcc").symlink_to(real / "bin/nvcc")
        for prefix in (linked, self.wrapper("nvcc", real / "bin/nvcc")):
            self.assert_chooses(self.project().configure(env=on_path(prefix)), real)

    def test_tools_are_found_beside_nvcc_or_on_path(self):
        real = toolkit("13.2").resolve()
        elsewhere = self.program("compute-sanitizer", "true")
        self.assert_passes(
            self.project(SHOW_RESULTS).configure(env=on_path(elsewhere), CUDAToolkit_ROOT=real),
            f"TOOLKIT_ROOT=<{real}>",
            f"LIBDEVICE=<{real}/nvvm/libdevice/libdevice.10.bc>",
            f"CUOBJDUMP=<{real}/bin/cuobjdump>",
            f"COMPUTE_SANITIZER=<{elsewhere}/bin/compute-sanitizer>",
        )

    def test_cmakes_ignore_path_is_honoured(self):
        ignored, other = toolkit("13.2"), toolkit("13.0")
        result = self.project().configure(
            env=on_path(ignored, other), CMAKE_IGNORE_PATH=ignored / "bin"
        )
        self.assert_chooses(result, other)


class BrokenToolkitTest(ProjectTestCase):
    def test_parts_that_do_not_belong_together_are_named(self):
        other = toolkit("13.2")
        cases = [
            ({"bin/ptxas": other}, "nvcc is 13.0, and ptxas is 13.2"),
            ({"include": other}, "nvcc is 13.0, and the headers are 13.2"),
            ({"nvvm/libdevice": other}, "libdevice has the size of 13.2's"),
            ({"nvvm/bin": other}, "nvcc is 13.0, and cicc is 13.2"),
            ({"nvvm/libdevice": None}, "[libdevice-missing]"),
            ({"include": None}, "it lacks the headers"),
            ({"bin/ptxas": None}, "it lacks ptxas"),
        ]
        for swapped, reason in cases:
            with self.subTest(reason):
                root = flat_tree(self.folder(), toolkit("13.0"), swapped)
                result = self.project().configure(env=on_path(root))
                self.assert_fails(result, "error[toolkit-not-found]", root, reason)

    def test_another_toolkits_headers_that_hide_its_own_are_noticed(self):
        foreign = flat_tree(self.folder(), toolkit("13.2")) / "include"
        compiler = self.wrapper("g++", require_program("g++"), "-I", foreign) / "bin/g++"
        result = self.project().configure(env=on_path(toolkit("13.0")), CMAKE_CXX_COMPILER=compiler)
        self.assert_fails(result, f"the headers of CUDA 13.2 in {foreign} hide its own")

    def test_a_broken_nvcc_is_passed_over(self):
        broken = self.program("nvcc", "echo 'cannot execute; sorry' >&2; exit 126")
        result = self.project().configure(env=on_path(broken, toolkit("13.0")))
        self.assert_chooses(result, toolkit("13.0"), "not a working nvcc", "cannot execute; sorry")

    def test_nvcc_is_believed_over_the_tables(self):
        nvcc = toolkit("13.0") / "bin/nvcc"
        without_hopper = self.program(
            "nvcc",
            f'[ "$1" = --list-gpu-code ] && {{ "{nvcc}" "$1" | grep -v sm_90; exit; }}\n'
            f'exec "{nvcc}" "$@"',
        )
        result = self.project().configure(env=on_path(without_hopper), FDTDK_GPUS="H100")
        self.assert_fails(result, "[arch-unknown-to-toolkit] it cannot compile for sm_90")


class NothingFitsTest(ProjectTestCase):
    def test_with_no_toolkit_it_says_where_it_looked_and_what_to_install(self):
        hint = self.folder()
        self.assert_fails(
            self.project().configure(FDTDK_GPUS="A100@535", FDTDK_TOOLKIT_HINTS=hint),
            "error[toolkit-not-found]: no CUDA toolkit was found",
            f"hints: {hint}",
            f"CMAKE_PREFIX_PATH: {installed_package()}",
            "CUDA 11.0 to 12.9",
            "-c conda-forge cuda-nvcc=12.2",
        )

    def test_each_toolkit_is_listed_with_its_reason(self):
        result = self.project().configure(
            FDTDK_GPUS="V100;B200", FDTDK_TOOLKIT_HINTS=cmake_list(toolkit("12.4"), toolkit("13.0"))
        )
        self.assert_fails(
            result,
            "12.4/bin/nvcc) [arch-unknown-to-toolkit] it cannot compile for sm_100: B200 (10.0)",
            "13.0/bin/nvcc) [arch-dropped-by-toolkit] it cannot compile for sm_70: V100 (7.0)",
            "cuda-nvcc=12.9",
        )

    def test_a_fitting_module_is_named(self):
        cases = [
            (["cuda/11.8.lua", "cuda/12.4.1.lua", "cuda/13.0.lua", "cudnn/12.9"], "cuda/12.4.1"),
            (["CUDA/12.6.0", "UCX-CUDA/12.8", "openmpi/4.1-cuda-12.9"], "CUDA/12.6.0"),
            (["cuda12.2/toolkit/12.2.2", "cuda12.2/blas/12.2.2"], "cuda12.2/toolkit/12.2.2"),
            (["devel/cudatoolkit/23.9_12.2.lua"], "devel/cudatoolkit/23.9_12.2"),
        ]
        for files, module in cases:
            with self.subTest(module):
                modules = self.folder()
                for name in files:
                    write(modules / name, "#%Module\n")
                shell = {**on_path(toolkit("13.0")), "MODULEPATH": f"/nowhere:{modules}"}
                result = self.project().configure(env=shell, FDTDK_GPUS="V100")
                self.assert_fails(result, f"fix: module load {module} or:")


class NoGccTest(ProjectTestCase):
    def test_a_toolkit_works_where_no_program_is_named_gcc(self):
        programs = self.folder()
        for program in Path(on_path()["PATH"]).iterdir():
            if program.name not in ("gcc", "g++"):
                (programs / program.name).symlink_to(program)
        root = toolkit("13.0")
        tools = [self.folder() / "bin", programs]
        tools[0].mkdir()
        write(tools[0] / "nvcc", f'#!/bin/sh\nexec "{root}/bin/nvcc" "$@"\n', executable=True)
        self.assert_chooses(self.project().configure(env={"PATH": ":".join(map(str, tools))}), root)
