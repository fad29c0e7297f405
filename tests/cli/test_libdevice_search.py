"""ptxcheck libdevice: layouts, damaged files, and each consumer's order."""

import re
import shutil
from pathlib import Path

from support.cmake_project import require_program
from support.diagnosis_case import IN_ROOT, SINGLE, DiagnosisCase
from support.environment import PACKAGES_DIR, PTXCHECK, missing, package, toolkit
from support.toolkit_trees import debian_tree, flat_tree

SITE = "lib/python3.11/site-packages"


class LayoutTest(DiagnosisCase):
    def test_every_packaging_is_found_from_its_top_and_from_the_environment(self):
        layouts = [
            ("CUDA_HOME", IN_ROOT),
            ("CMAKE_PREFIX_PATH", f"cuda-12.4/{IN_ROOT}"),
            ("CUDA_HOME", f"lib/nvidia-cuda-toolkit/libdevice/{SINGLE}"),
            ("CUDA_HOME", f"lib/cuda/{IN_ROOT}"),
            ("CUDA_HOME", f"share/cuda/{SINGLE}"),
            ("CUDA_HOME", f"lib/{SINGLE}"),
            ("CONDA_PREFIX", f"Library/{IN_ROOT}"),
            ("VIRTUAL_ENV", f"{SITE}/nvidia/cuda_nvcc/{IN_ROOT}"),
            ("VIRTUAL_ENV", f"{SITE}/nvidia/cu13/{IN_ROOT}"),
            ("NVHPC_ROOT", f"Linux_x86_64/24.5/cuda/12.4/{IN_ROOT}"),
            ("SPACK_ROOT", f"opt/spack/linux-zen3/cuda-12.4.1-abc/{IN_ROOT}"),
            ("CMAKE_PREFIX_PATH", f"NVIDIA GPU Computing Toolkit/CUDA/v12.4/{IN_ROOT}"),
        ]
        for number, (variable, place) in enumerate(layouts):
            with self.subTest(place):
                top = self.folder / f"[{number}]"
                file = self.bitcode(f"{top}/{place}")
                self.assertEqual(self.report(0, "libdevice", "--toolkit", top)["path"], str(file))
                self.assertEqual(self.report(0, "libdevice", **{variable: top})["path"], str(file))

    def test_real_packages_by_their_root_bin_folder_nvcc_or_file(self):
        root = toolkit("12.9").resolve()
        for place in ("", "bin", "bin/nvcc", "nvvm", IN_ROOT):
            report = self.report(0, "libdevice", "--toolkit", root / place)
            self.assertEqual((report["path"], report["toolkit"]), (f"{root}/{IN_ROOT}", "12.9"))
        old = package("cudatoolkit-11.0")
        self.assertEqual(
            self.report(0, "libdevice", "--toolkit", old)["path"], f"{old}/lib/{SINGLE}"
        )

    def test_the_newest_below_a_folder_of_unknown_shape(self):
        self.bitcode(f"sw/gpu/9.2/x/{IN_ROOT}")
        newest = self.bitcode(f"sw/gpu/12.4/x/{IN_ROOT}")
        self.assertEqual(self.report(0, "libdevice", "--toolkit", "sw/")["path"], str(newest))

    def test_a_file_that_is_not_whole_bitcode(self):
        whole = (toolkit("12.4") / IN_ROOT).read_bytes()
        cases = [
            (b"", "is empty"),
            (b"<html>404</html>", "is not LLVM bitcode"),
            (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
            (whole[:100_000], f"is cut short: it has 100000 of at least {len(whole)} bytes"),
            (whole[:32], "holds no module"),
        ]
        for content, phrase in cases:
            with self.subTest(phrase):
                self.write(f"cuda/{IN_ROOT}", content)
                report = self.report(1, "libdevice", "--toolkit", "cuda")
                self.assertIsNone(report["path"])
                self.assert_finding(report, "error libdevice-missing", phrase, "cuda-nvcc=")

    def test_a_damaged_file_gives_way_to_a_sound_one_with_a_warning(self):
        self.write(f"bad/{IN_ROOT}", "")
        report = self.report(0, "libdevice", CUDA_HOME="bad", CUDA_PATH=toolkit("12.4"))
        self.assertEqual(report["toolkit"], "12.4")
        self.assert_finding(report, "warning libdevice-missing", "is empty")

    def test_print_path_prints_the_path_or_nothing(self):
        file = self.bitcode(f"my cuda/{IN_ROOT}")
        run = self.in_shell([PTXCHECK, "libdevice", "--print-path", "--toolkit", "my cuda"])
        self.assertEqual((run.status, run.stdout, run.stderr), (0, f"{file}\n", ""))
        file.unlink()
        run = self.in_shell([PTXCHECK, "libdevice", "--print-path", "--toolkit", "my cuda"])
        self.assertEqual((run.status, run.stdout), (1, ""))
        self.assertIn("error[libdevice-missing]", run.stderr)

    def test_wrong_usage(self):
        cases = [
            (["--toolkit", "nowhere"], "does not exist"),
            (["--llvm", "new"], "not an LLVM version"),
            (["--for", "gcc"], "terra"),
            (["--gpu", "Voodoo"], "Voodoo"),
            (["--print-path"], "exclude each other"),
        ]
        for arguments, phrase in cases:
            report = self.report(2, "libdevice", *arguments)
            self.assert_finding(report, "error invalid-argument", phrase)


class ClangTest(DiagnosisCase):
    """Holds --for clang against each real clang: the one on PATH, and those among the packages."""

    def setUp(self):
        super().setUp()
        found = [shutil.which("clang++"), *PACKAGES_DIR.glob("clang-*/bin/clang++")]
        self.clangs = [str(clang) for clang in found if clang]
        if not self.clangs:
            missing("clang++ is not installed")
        self.source = self.kernel("k")

    def taken_by(self, clang, *options, gpu="sm_70"):
        command = [clang, "-###", "-c", f"--cuda-gpu-arch={gpu}", *options, self.source]
        files = re.findall(r'-mlink-\w+-bitcode" "([^"]+)"', self.in_shell(command).stderr)
        return files[0] if files else None

    def assert_agrees(self, root=None, gpu="sm_70"):
        for clang in self.clangs:
            with self.subTest(clang):
                theirs = self.taken_by(clang, *([f"--cuda-path={root}"] if root else []), gpu=gpu)
                options = ["--for", "clang", "--gpu", gpu, *(["--toolkit", root] if root else [])]
                report = self.report(0 if theirs else 1, "libdevice", *options, CXX=clang)
                self.assertEqual(report["path"], theirs)

    def test_from_the_ptxas_on_path_with_each_part_left_out(self):
        for part in ("nothing", "include", "lib64", "nvvm/libdevice", "bin/ptxas"):
            with self.subTest(part):
                root = flat_tree(self.folder / part / "cuda", toolkit("12.0"), {part: None})
                ptxas = root / "bin/ptxas"
                if ptxas.exists():  # as a link it would lead clang to the real toolkit
                    ptxas.unlink()
                    shutil.copy(require_program("true"), ptxas)
                self.load(root)
                self.assert_agrees()
                self.assert_agrees(root)

    def test_cuda_home_is_ignored_and_a_link_to_ptxas_is_followed(self):
        self.shell["CUDA_HOME"] = str(flat_tree(self.folder / "home-cuda", toolkit("12.4")))
        self.assert_agrees()
        self.load(flat_tree(self.folder / "links", toolkit("12.0")))
        self.assert_agrees()

    def test_the_old_names_by_gpu_and_version(self):
        for version in (7050, 8000):
            root = self.folder / str(version)
            self.write(f"{root}/include/cuda.h", f"#define CUDA_VERSION {version}\n")
            for name in ("bin", "lib64"):
                (root / name).mkdir()
            for compute in (20, 30, 35, 50):
                self.bitcode(f"{root}/nvvm/libdevice/libdevice.compute_{compute}.10.bc")
            for gpu in ("sm_37", "sm_52", "sm_61", "sm_70"):
                self.assert_agrees(root, gpu)

    def test_the_setting_fixes_a_conda_toolkit(self):
        for clang in self.clangs:
            root = toolkit("12.4").resolve()
            report = self.report(1, "libdevice", "--for", "clang", "--toolkit", root, CXX=clang)
            self.assert_finding(report, "error libdevice-missing", "has no include folder")
            taken = self.taken_by(clang, report["setting"])
            self.assertEqual(Path(taken).resolve(), root / IN_ROOT)


class OtherConsumersTest(DiagnosisCase):
    def setUp(self):
        super().setUp()
        self.site = self.folder / "site"
        self.shell["PYTHONPATH"] = str(self.site)

    def ask(self, status, consumer, **variables):
        return self.report(status, "libdevice", "--for", consumer, **variables)

    def test_nvcc_goes_by_its_profile(self):
        private = debian_tree(self.folder / "usr", toolkit("12.9"))
        cache = self.write("cache/ccache", "")
        cache.chmod(0o755)
        (cache.parent / "bin").mkdir()
        (cache.parent / "bin/nvcc").symlink_to(cache)
        self.load(cache.parent, self.folder / "usr")
        self.assertEqual(
            Path(self.ask(0, "nvcc")["path"]), (private / "libdevice" / SINGLE).resolve()
        )
        broken = flat_tree(self.folder / "x", toolkit("13.0"), {"nvvm/libdevice": None})
        self.load(broken, toolkit("12.4"))
        self.paste(self.assert_finding(self.ask(1, "nvcc"), "error libdevice-missing", broken)[0])
        self.assertEqual(self.ask(0, "nvcc")["toolkit"], "12.4")

    def test_xla_stops_at_an_empty_folder_and_the_setting_keeps_other_flags(self):
        (self.site / "tensorflow").mkdir(parents=True)
        (self.folder / "empty/nvvm/libdevice").mkdir(parents=True)
        file = self.bitcode(f"my cuda/{IN_ROOT}")
        self.shell.update(XLA_FLAGS="--xla_gpu_cuda_data_dir=empty --a", CUDA_HOME="my cuda")
        self.paste(self.assert_finding(self.ask(1, "xla"), "error libdevice-missing", "empty/")[0])
        self.assertIn(" --a ", self.shell["XLA_FLAGS"])
        self.assertEqual(self.ask(0, "xla")["path"], str(file))

    def test_xla_gets_a_link_to_a_file_that_lies_otherwise(self):
        old = package("cudatoolkit-11.0")
        self.paste(self.report(1, "libdevice", "--for", "xla", "--toolkit", old)["setting"])
        self.assertEqual(
            Path(self.ask(0, "xla")["path"]).resolve(), (old / "lib" / SINGLE).resolve()
        )

    def test_jax_puts_its_own_root_in_place_of_the_flag(self):
        (self.site / "jax").mkdir(parents=True)
        self.shell["XLA_FLAGS"] = f"--xla_gpu_cuda_data_dir={toolkit('12.0')}"
        self.assertEqual(self.ask(0, "xla")["toolkit"], "12.0")
        wheel = self.bitcode(f"site/nvidia/cuda_nvcc/{IN_ROOT}")
        self.assertEqual(self.ask(0, "xla")["path"], str(wheel))
        self.assertEqual(self.ask(0, "xla", CUDA_ROOT=toolkit("13.0"))["toolkit"], "13.0")

    def test_numba_cuda_takes_the_older_wheel_before_cuda_home(self):
        (self.site / "numba_cuda").mkdir(parents=True)
        self.assert_finding(
            self.ask(1, "numba", CUDA_HOME="/no"), "error libdevice-missing", "/no/"
        )
        self.shell["CUDA_HOME"] = str(toolkit("12.0"))
        for wheel in ("cu13", "cuda_nvcc"):
            file = self.bitcode(f"site/nvidia/{wheel}/{IN_ROOT}")
            self.assertEqual(self.ask(0, "numba")["path"], str(file))
        report = self.report(0, "libdevice", "--for", "numba", "--toolkit", toolkit("12.0"))
        self.assert_finding(report, "warning wrong-toolkit", "nvidia-cuda-nvcc-cu12")

    def test_the_built_in_numba_ignores_wheels(self):
        (self.site / "numba").mkdir(parents=True)
        self.bitcode(f"site/nvidia/cuda_nvcc/{IN_ROOT}")
        self.assertEqual(self.ask(0, "numba", CUDA_HOME=toolkit("12.0"))["toolkit"], "12.0")

    def test_triton_has_its_own_unless_told_otherwise(self):
        own = self.bitcode(f"site/triton/backends/nvidia/lib/{SINGLE}")
        (self.site / "triton-3.1.0.dist-info").mkdir()
        self.assertEqual(self.ask(0, "triton")["path"], str(own))
        report = self.ask(1, "triton", TRITON_LIBDEVICE_PATH=own.parent)
        self.assert_finding(report, "error libdevice-missing", "is a folder", "triton==3.1.0")
