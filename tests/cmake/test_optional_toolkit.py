"""fdtdk_select_toolkit(OPTIONAL) and FDTDK_KERNELS: what the cache fills in for the toolkit."""

import shutil

from support.cached_project import SAMPLE_FLEET, CacheCase
from support.cmake_project import cmake_list, on_path
from support.environment import toolkit

FLEET = cmake_list(*SAMPLE_FLEET)


class OptionalToolkitTest(CacheCase):
    def setUp(self):
        self.p = self.cached_project()
        self.fill(self.p)
        shutil.rmtree(self.p.build_dir)

    def test_cuda_13_builds_for_the_new_driver_and_the_cache_fills_the_rest(self):
        result = self.p.configure(env=on_path(toolkit("13.2")), FDTDK_GPUS=FLEET)
        self.assert_chooses(result, toolkit("13.2"), "cached PTX serves V100 (7.0) on driver 470")
        self.assert_passes(self.p.build())
        self.assertEqual(self.verdicts(self.p, *SAMPLE_FLEET), ["jit", "jit", "native"])

    def test_the_toolkit_that_serves_most_wins_and_stays(self):
        shell = on_path(toolkit("13.2"), toolkit("12.4"))
        for _ in range(2):
            result = self.p.configure(env=shell, FDTDK_GPUS=FLEET)
            self.assert_chooses(result, toolkit("12.4"), "serves the most", "Not: CUDA 13.2")
        self.assert_passes(self.p.build(env=shell))
        self.assertEqual(self.verdicts(self.p, *SAMPLE_FLEET), ["jit", "native", "native"])

    def test_a_toolkit_that_serves_nothing_is_left_aside_unless_its_version_is_required(self):
        shell = on_path(toolkit("13.2"))
        for env in (shell, {**shell, "CUDACXX": "nvcc"}):
            result = self.p.configure(env=env, FDTDK_GPUS="V100@535")
            self.assert_passes(result, "none that is installed serves the fleet", "Not: CUDA 13.2")
        self.assert_passes(self.p.build())
        result = self.p.configure(env=shell, FDTDK_CUDA_VERSION="13.2")
        self.assert_fails(result, "error[toolkit-not-found]", "needs CUDA 12.9 or earlier")

    def test_the_modes(self):
        shell = on_path(toolkit("13.0"))
        for mode, images in (
            ("auto", ["compute_35", "compute_90", "sm_90"]),
            ("source", ["compute_90", "sm_90"]),
            ("CACHE", ["compute_35"]),
        ):
            self.assert_passes(
                self.p.configure(env=shell, FDTDK_GPUS="H100@580", FDTDK_KERNELS=mode)
            )
            self.assert_passes(self.p.build())
            self.assertEqual(self.p.architectures("libmine.a"), images)
        result = self.p.configure(env=shell, FDTDK_GPUS=FLEET, FDTDK_KERNELS="source")
        self.assert_fails(result, "error[toolkit-not-found]", "needs CUDA 11.8 or earlier")
        self.assert_fails(self.p.configure(FDTDK_KERNELS="ptx"), "FDTDK_KERNELS is 'ptx'")

    def test_with_no_fleet_it_is_checked_from_kepler_on(self):
        self.assert_passes(self.p.configure(), "from 3.5 on, with drivers from 450 on")
        self.assert_passes(self.p.build())
        self.assert_passes(self.p.ctest("-V"), "3.5", "450.51.05")

    def test_a_fleet_that_is_too_old_for_the_cache_is_refused(self):
        result = self.p.configure(FDTDK_GPUS="V100@440")
        self.assert_fails(result, "error[ptx-too-new]", "needs driver 450.51.05")
        result = self.p.configure(FDTDK_GPUS="3.0@470")
        self.assert_fails(result, "error[no-kernel-image]", "needs 3.5 or later")


class WithoutCacheTest(CacheCase):
    def test_kernels_without_a_cache_still_need_a_toolkit_for_all(self):
        body = "fdtdk_select_toolkit(OPTIONAL)\nfdtdk_add_kernels(k SOURCES kernel.cu)"
        result = self.project(body, "CXX").configure(env=on_path(toolkit("13.0")), FDTDK_GPUS=FLEET)
        self.assert_fails(result, "error[toolkit-not-found]", "has no PTX_CACHE", "CUDA 11.8")

    def test_a_later_call_can_still_require_a_toolkit(self):
        body = """
            fdtdk_select_toolkit(GPUS V100@470 OPTIONAL)
            message(STATUS "first: '${FDTDK_TOOLKIT_VERSION}' ${FDTDK_TOOLKIT_SERVES_FLEET}")
            fdtdk_select_toolkit(GPUS H100@580)
            message(STATUS "second: '${FDTDK_TOOLKIT_VERSION}' ${FDTDK_TOOLKIT_SERVES_FLEET}")
        """
        result = self.project(body).configure(env=on_path(toolkit("13.0")))
        self.assert_passes(result, "first: '' 0", "second: '13.0' 1")
