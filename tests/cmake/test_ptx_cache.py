"""PTX_CACHE: making a cache, and never using an entry that is stale or damaged."""

import hashlib
import json
import os
import shutil
import subprocess

from support.cached_project import SAMPLE_FLEET, CacheCase, manifest
from support.cmake_project import KERNEL, cmake_list, on_path, require_program, write
from support.environment import SOURCE_DIR, package, toolkit

PTX = "cache/k/kernel.portable.compute_35.ptx"
WITH_HEADERS = '#include "beside.cuh"\n#include <lib/far.cuh>\n' + KERNEL.replace("2", "FACTOR * B")


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def add_headers(project):
    project.write("kernel.cu", WITH_HEADERS)
    project.write("beside.cuh", '#include "include/lib/once.cuh"\n')
    project.write("include/lib/far.cuh", '#include "../lib/once.cuh"\n#define B 3\n')
    project.write("include/lib/once.cuh", "#pragma once\n__device__ const char* f = __FILE__;\n")


class MakingTest(CacheCase):
    def test_a_first_build_says_how_to_make_the_cache_and_then_needs_no_toolkit(self):
        project = self.cached_project()
        first = project.configure(FDTDK_GPUS=cmake_list(*SAMPLE_FLEET))
        self.assert_passes(first, "no CUDA toolkit (none was found)", "warning[ptx-cache-stale]")
        self.assert_fails(project.build(), "error[ptx-cache-stale]", "--target k_ptx_cache")
        self.assert_fails(
            project.build("--target", "k_ptx_cache"),
            "error[toolkit-not-found]: the cache needs NVRTC 11.0",
            "cudatoolkit=11.0",
        )

        self.assert_passes(self.refresh(project))
        self.assert_passes(project.build(), "k has cached PTX for compute_35 (ISA 7.0)")
        self.assert_passes(project.ctest(), "k.ptx_cache", "mine.fleet")
        self.assertEqual(self.verdicts(project, "K40@450", *SAMPLE_FLEET), ["jit"] * 4)
        (row,) = manifest(project)["files"]
        self.assertEqual(
            [row[key] for key in ("file", "compiler", "ptx_isa", "target")],
            ["k/kernel.portable.compute_35.ptx", "NVRTC 11.0.221", "7.0", "compute_35"],
        )
        checksum = hashlib.sha256((project.source / PTX).read_bytes()).hexdigest()
        self.assertEqual(row["sha256"], checksum)

    def test_the_bytes_are_the_same_anywhere_and_name_no_folder(self):
        caches = []
        for name in ("plain", "a b's [x] é"):
            outside = self.folder()
            write(outside / "out.cuh", "__device__ const char* g = __FILE__;\n")
            project = self.cached_project(
                kernels=f'INCLUDE_DIRECTORIES include "{outside}" ${{CMAKE_BINARY_DIR}}/made '
                'DEFINITIONS "FACTOR=(1, 2)" OPTIONS -lineinfo -Xptxas -v --use_fast_math',
                folder=name,
            )
            add_headers(project)
            write(project.build_dir / "made/made.cuh", "__device__ const char* h = __FILE__;\n")
            project.write("kernel.cu", '#include "out.cuh"\n#include "made.cuh"\n' + WITH_HEADERS)
            self.fill(project)
            caches.append(files_in(project.source / "cache"))
            for content in caches[-1].values():
                self.assertNotIn(b"fdtdk-", content)
        self.assertEqual(caches[0], caches[1])
        self.assertIn(b"mul.ftz.f32", b"".join(caches[0].values()))

    def test_features_and_variants_get_the_lowest_target_from_the_oldest_nvrtc(self):
        variants = "VARIANT async FEATURES async-copy VARIANT hopper ARCHITECTURES 90a"
        project = self.cached_project("FEATURES fp16", variants)
        self.fill(project, FDTDK_TOOLKIT_HINTS=package("nvrtc-12.0"))
        self.assertEqual(
            [(row["target"], row["ptx_isa"]) for row in manifest(project)["files"]],
            [("compute_80", "7.0"), ("compute_90a", "8.0"), ("compute_60", "7.0")],
        )
        self.assert_passes(project.build())
        self.assertEqual(
            project.architectures("libmine.a"), ["compute_60", "compute_80", "compute_90a"]
        )
        # Driver 520 refuses the Hopper variant's ISA, and gets the next best.
        self.assertEqual(self.verdicts(project, "H100@520", "P100@450"), ["jit", "jit"])

    def test_targets_share_a_folder_and_a_refresh_removes_only_its_own_leftovers(self):
        both = "fdtdk_add_kernels(a SOURCES kernel.cu PTX_CACHE cache {})\n"
        both += "fdtdk_add_kernels(b SOURCES kernel.cu PTX_CACHE cache)"
        project = self.project(both.format("${more}"), "CXX")
        project.write("cache/a/notes.txt", "mine")
        self.fill(project, more="VARIANT;fast;FEATURES;bf16")
        self.assertEqual(len(manifest(project)["files"]), 3)
        self.fill(project, more="")
        self.assertEqual(
            sorted(map(str, files_in(project.source / "cache"))),
            [
                "a/kernel.portable.compute_35.ptx",
                "a/notes.txt",
                "b/kernel.portable.compute_35.ptx",
                "manifest.json",
            ],
        )
        self.assert_passes(project.build())

    def test_what_cannot_be_cached_is_refused_and_the_cache_stays(self):
        project = self.cached_project()
        self.fill(project)
        before = files_in(project.source / "cache")
        project.write("hidden.cuh", "")
        for source, message in (
            ("#include <cuda_fp16.h>\n" + KERNEL, "cuda_fp16.h"),
            ('#define NAME "hidden.cuh"\n#include NAME\n' + KERNEL, "hidden.cuh"),
            ("__device__ int unused;\n", "would have no kernel"),
        ):
            project.write("kernel.cu", source)
            self.assert_passes(project.configure())
            self.assert_fails(self.refresh(project), "error[invalid-argument]", message)
            self.assertEqual(files_in(project.source / "cache"), before)
        varying = self.cached_project(kernels="DEFINITIONS $<$<CONFIG:Debug>:A>")
        self.assert_fails(varying.configure(), "PTX_CACHE takes no generator expressions")

    def test_the_container_is_the_one_that_fatbinary_writes(self):
        project = self.cached_project()
        self.fill(project)
        self.assert_passes(project.configure())
        ours = bytes.fromhex(next(project.build_dir.glob("k_kernels/*.hex")).read_text())
        # fatbinary 12.0 has no sm_35, and takes the comments out.
        command = [toolkit("12.0") / "bin/fatbinary", "-64", "--compress=false", "--create=theirs"]
        command += ["--ident=fdtdk:1:0:portable:k/kernel", f"--image3=kind=ptx,sm=50,file={PTX}"]
        subprocess.run(command, cwd=project.source, check=True)
        theirs = bytearray((project.source / "theirs").read_bytes())
        for start, end in ((8, 16), (24, 32), (44, 45)):  # two sizes and the architecture
            theirs[start:end] = ours[start:end]
        self.assertEqual(ours[:120], theirs[:120])
        self.assertEqual(ours[120:].rstrip(b"\0"), (project.source / PTX).read_bytes())


class SoundnessTest(CacheCase):
    def setUp(self):
        self.p = self.cached_project(kernels="INCLUDE_DIRECTORIES include DEFINITIONS FACTOR=${f}")
        add_headers(self.p)

    def start(self, *options):
        self.fill(self.p, *options, f=2, FDTDK_GPUS="V100@470")
        self.assert_passes(self.p.build())

    def test_a_changed_header_or_definition_stops_the_next_build(self):
        require_program("ninja")
        self.start("-GNinja")
        self.assert_passes(self.p.build(), "no work to do")
        self.p.write("include/lib/far.cuh", "#define B 4\n")
        self.assert_fails(self.p.build(), "error[ptx-cache-stale]", "lib/far.cuh has changed")
        self.assert_passes(self.refresh(self.p))
        self.assert_passes(self.p.build())
        self.assert_passes(self.p.configure(f=5))
        self.assert_fails(self.p.build(), "its options or definitions have changed")

    def test_a_source_that_was_restored_with_its_old_date_is_noticed(self):
        self.fill(self.p, f=2)
        self.assert_passes(self.p.configure())
        os.utime(self.p.write("beside.cuh", "// older\n"), (0, 0))
        self.assert_fails(self.p.build(), "error[ptx-cache-stale]", "beside.cuh has changed")

    def test_damage_is_named_and_a_refresh_fixes_it(self):
        self.start()
        ptx, listing = self.p.source / PTX, self.p.source / "cache/manifest.json"
        for damage, message in (
            (lambda: ptx.write_text(ptx.read_text().replace("mul.", "add.")), "its checksum"),
            (ptx.unlink, "compute_35.ptx is missing"),
            (lambda: listing.write_text("<<<<<<< HEAD\n{"), "manifest.json is damaged"),
        ):
            damage()
            self.assert_fails(self.p.build(), "error[ptx-cache-damaged]", message)
            self.assert_passes(self.refresh(self.p))
            self.assert_passes(self.p.build())

    def test_a_later_schema_is_neither_used_nor_overwritten(self):
        self.start()
        later = json.dumps({**manifest(self.p), "schema": 2})
        listing = self.p.write("cache/manifest.json", later)
        self.assert_fails(self.p.build(), "error[unsupported-format]", "has schema 2")
        self.assert_fails(self.refresh(self.p), "error[unsupported-format]", "has schema 2")
        self.assertEqual(listing.read_text(), later)

    def test_a_checkout_with_windows_line_ends_is_sound(self):
        self.start()
        for name, content in files_in(self.p.source).items():
            if name.name != "CMakeLists.txt":
                (self.p.source / name).write_bytes(
                    b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")
                )
        self.assert_passes(self.p.build())
        self.assert_passes(self.p.ctest(), "k.ptx_cache")

    def test_a_toolkit_for_the_whole_fleet_builds_without_a_stale_entry_and_the_test_fails(self):
        self.start()
        self.p.write("beside.cuh", "")
        result = self.p.configure(env=on_path(toolkit("13.0")), FDTDK_GPUS="H100@580")
        self.assert_passes(result, "warning[ptx-cache-stale]", "fewer machines will run the result")
        self.assert_passes(self.p.build())
        self.assertEqual(self.p.architectures("libmine.a"), ["compute_90", "sm_90"])
        self.assert_fails(self.p.ctest(), "k.ptx_cache (Failed)", "beside.cuh has changed")

    def test_verifying_finds_ptx_that_was_edited_along_with_its_checksum(self):
        self.start()
        self.assert_passes(self.refresh(self.p, FDTDK_VERIFY_PTX_CACHE="1"))
        content = manifest(self.p)
        edited = (self.p.source / PTX).read_text() + "// by hand\n"
        content["files"][0]["sha256"] = hashlib.sha256(edited.encode()).hexdigest()
        self.p.write(PTX, edited)
        self.p.write("cache/manifest.json", json.dumps(content))
        result = self.refresh(self.p, FDTDK_VERIFY_PTX_CACHE="1")
        self.assert_fails(result, "is not what a refresh would make")
        self.assertEqual((self.p.source / PTX).read_text(), edited)


class StoredCacheTest(CacheCase):
    def test_a_cache_of_schema_1_is_still_sound(self):
        project = self.project(languages="CXX")
        shutil.rmtree(project.source)
        shutil.copytree(SOURCE_DIR / "tests/data/ptx-cache-schema-1", project.source)
        self.assert_passes(project.configure(), "compute_35 (ISA 7.0) and compute_80 (ISA 7.0)")
        self.assert_passes(project.build())
        self.assert_passes(project.ctest(), "k.ptx_cache")

    def test_ours_is_small_and_lists_exactly_its_files(self):
        files = files_in(SOURCE_DIR / "ptx-cache")
        listed = json.loads((SOURCE_DIR / "ptx-cache/manifest.json").read_bytes())["files"]
        self.assertEqual({row["file"] for row in listed}, set(map(str, files)) - {"manifest.json"})
        self.assertLess(sum(map(len, files.values())), 5_000_000)
        for row in listed:
            if ".portable." in row["file"]:
                self.assertEqual((row["ptx_isa"], row["target"]), ("7.0", "compute_35"))
