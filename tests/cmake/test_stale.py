"""A build folder whose environment or request has changed."""

from support.cmake_project import ProjectTestCase, cmake_list, on_path
from support.environment import toolkit
from support.toolkit_trees import flat_tree

STALE = "error[wrong-toolkit]: this build folder has a stale toolkit"


class StaleTest(ProjectTestCase):
    def setUp(self):
        self.old, self.new = toolkit("12.4"), toolkit("13.0")

    def configured(self, env, **variables):
        project = self.project('option(MINE "" OFF)\nfdtdk_select_toolkit()', folder="it's here")
        self.assert_chooses(project.configure(env=env, FDTDK_GPUS="A100", **variables), self.old)
        return project

    def test_the_printed_command_switches_and_loses_no_setting(self):
        odd = 'a "b" ${c} $d;e\\f'
        project = self.configured(
            on_path(self.old), MINE="ON", ODD=odd, FDTDK_DRIVER="580", **{"TYPED:STRING": odd}
        )
        shell = on_path(self.new)
        for _ in range(2):  # Trying again must not get past it.
            stopped = project.configure(env=shell)
            self.assert_fails(stopped, STALE, "with CUDA 12.4", "now CUDA 13.0")
        switched = project.paste(stopped.command_after("configure afresh"), shell)
        self.assert_chooses(switched, self.new, "A100 (8.0) on driver 580")
        self.assertEqual([project.cached(n) for n in ("MINE", "ODD", "TYPED")], ["ON", odd, odd])

    def test_one_setting_keeps_the_old_toolkit_while_it_fits(self):
        project = self.configured(on_path(self.old))
        shell = on_path(self.new)
        keep = project.configure(env=shell).command_after("keep the old one")
        self.assert_chooses(project.paste(keep, shell), self.old, "kept by FDTDK_KEEP_TOOLKIT")
        self.assert_fails(project.configure(env=shell, FDTDK_KEEP_TOOLKIT="OFF"), STALE)
        self.assert_fails(
            project.configure(env=shell, FDTDK_KEEP_TOOLKIT="ON", FDTDK_GPUS="B200"),
            "FDTDK_KEEP_TOOLKIT keeps CUDA 12.4",
            "sm_100",
        )

    def test_a_shell_with_no_toolkit_is_no_change(self):
        for env in (on_path(self.old), {"CUDACXX": str(self.old / "bin/nvcc")}):
            project = self.configured(env, FDTDK_TOOLKIT_HINTS=self.new)
            self.assert_chooses(project.configure(), self.old)
            self.assert_chooses(project.configure(FDTDK_GPUS="H100"), self.old, "Images: sm_90")
            self.assertEqual(project.cached("CMAKE_CUDA_ARCHITECTURES"), "90")

    def test_a_new_request_that_needs_another_toolkit_stops(self):
        project = self.configured(on_path(self.old, self.new))
        shell = on_path(self.old, self.new)
        stopped = project.configure(env=shell, FDTDK_GPUS="A100;B200")
        self.assert_fails(stopped, STALE, "no longer fits", "'-DFDTDK_GPUS=A100;B200'")
        self.assertNotIn("FDTDK_KEEP_TOOLKIT", stopped.output)

    def test_a_new_explicit_compiler_stops_before_cmake_wipes_the_cache(self):
        project = self.configured(on_path(self.old))
        stopped = project.configure(CMAKE_CUDA_COMPILER=self.new / "bin/nvcc")
        self.assert_fails(stopped, STALE)
        switched = project.paste(stopped.command_after("configure afresh"))
        self.assert_chooses(switched, self.new, "A100 (8.0)")

    def test_another_spelling_of_the_compiler_keeps_the_cache(self):
        project = self.project("fdtdk_select_toolkit()\nenable_language(CUDA)")
        self.assert_passes(project.configure(env=on_path(self.old), FDTDK_GPUS="A100"))
        link = self.folder() / "cuda"
        link.symlink_to(self.old)
        self.assert_passes(project.configure(CMAKE_CUDA_COMPILER=link / "bin/nvcc"))
        self.assertEqual(project.cached("FDTDK_GPUS"), "A100")
        wrapper = self.wrapper("nvcc", self.old / "bin/nvcc") / "bin/nvcc"
        self.assert_fails(project.configure(CMAKE_CUDA_COMPILER=wrapper), STALE, wrapper)
        self.assertEqual(project.cached("FDTDK_GPUS"), "A100")

    def test_loading_a_toolkit_that_does_not_fit_changes_nothing(self):
        project = self.project("fdtdk_select_toolkit(GPUS V100)")
        self.assert_chooses(project.configure(env=on_path(self.old)), self.old)
        self.assert_chooses(project.configure(env=on_path(self.new)), self.old, "Not: CUDA 13.0")

    def test_a_toolkit_installed_later_changes_nothing(self):
        parent = self.folder()
        old = flat_tree(parent / "a", self.old)
        project = self.project()
        self.assert_chooses(project.configure(FDTDK_TOOLKIT_HINTS=cmake_list(parent)), old)
        flat_tree(parent / "b", self.new)
        self.assert_chooses(project.configure(), old, "kept from the last configure")

    def test_a_toolkit_upgraded_in_place_stops(self):
        root = flat_tree(self.folder() / "cuda", self.old)
        project = self.project()
        self.assert_chooses(project.configure(env=on_path(root)), root)
        root.rename(root.with_name("gone"))
        flat_tree(root, self.new)
        self.assert_fails(project.configure(env=on_path(root)), STALE, "now CUDA 13.0")


class StaleBuildTest(ProjectTestCase):
    def test_compiling_in_a_shell_with_another_toolkit_stops(self):
        project = self.project(
            "fdtdk_select_toolkit(GPUS A100 DRIVER 580)\n"
            "enable_language(CUDA)\n"
            "add_library(ordinary OBJECT kernel.cu)\n"
            "fdtdk_add_kernels(embedded SOURCES kernel.cu)",
            "CXX",
        )
        self.assert_passes(project.configure(env=on_path(toolkit("12.4"))))
        other = on_path(toolkit("13.0"))
        for target in ("ordinary", "embedded"):
            stopped = project.build("--target", target, env=other)
            self.assert_fails(stopped, "error[wrong-toolkit]", "CUDA 12.4", "shell has CUDA 13.0")
        self.assert_passes(project.build("--target", "ordinary"))
        self.assert_passes(project.paste(stopped.command_after("keep the old one"), other))
        self.assert_passes(project.build(env=other))
