"""ptxcheck doctor on the driver: the real stub, a real libcuda, and a mock for the GPUs."""

import getpass
import socket

from support.environment import PTXCHECK, package, toolkit
from support.mock_driver import MockCase


class DriverTest(MockCase):
    def test_no_gpu_is_an_ordinary_answer(self):
        report = self.report(0, "doctor")
        self.assertEqual((report["gpus"], report["libcuda"], report["findings"]), ([], None, []))

    def test_a_healthy_machine_on_one_screen(self):
        folder = self.mock(gpus="70 70 70 70")
        run = self.in_shell([PTXCHECK, "doctor"])
        self.assertEqual(run.status, 0, run.stdout)
        for line in (
            "GPUs            4 x Tesla V100 (7.0): a test kernel runs",
            f"libcuda         550.54.15, {folder}/libcuda.so.1, from LD_LIBRARY_PATH",
            "Driver supports PTX ISA up to 8.4, CUDA 12.4 (",
            f"Toolkits        12.4.131  {toolkit('12.4').resolve()} (wins: first on PATH)",
            f"LD_LIBRARY_PATH={folder}",
            "No problem was found.",
        ):
            self.assertIn(line, run.stdout)
        self.tool(toolkit("12.4") / "bin/ptxas", "-arch=sm_70", "loaded.ptx")

    def test_the_real_stub_hides_the_driver_until_the_fix_is_pasted(self):
        driver = self.mock()
        self.put_first(self.stub_folder())
        report = self.report(1, "doctor")
        self.assertEqual(report["gpus"][0]["name"], "Tesla V100")
        fixes = self.assert_finding(
            report, "error driver-mismatch", "stub", "(34)", f"{driver}/libcuda.so.1, which works"
        )
        self.paste(fixes[0])
        self.assertEqual(self.report(0, "doctor")["findings"], [])

    def test_a_preloaded_stub_and_one_for_linking_only(self):
        self.mock()
        stub = package("driver-stub", "lib/stubs/libcuda.so")
        report = self.report(1, "doctor", LD_PRELOAD=stub)
        self.assert_finding(report, "error driver-mismatch", f"take {stub} out of LD_PRELOAD")
        self.put_first(stub.parent)
        self.assert_finding(self.report(0, "doctor"), "warning driver-mismatch", "opens libcuda.so")

    def test_a_real_libcuda_tells_its_version_without_a_gpu(self):
        self.put_first(package("compat-575", "cuda-compat"))
        report = self.report(0, "doctor")
        self.assertEqual(report["libcuda"]["version"], "575.57.08")
        self.assertEqual((report["cuda"], report["ptx_isa"]), ("12.9", "8.8"))
        self.assertEqual((report["gpus"], report["findings"]), ([], []))

    def test_a_damaged_library_is_named(self):
        self.put_first(self.write("bad/libcuda.so.1", "not a library\n" * 9).parent)
        self.assert_finding(self.report(1, "doctor"), "error cuda-failure", "invalid ELF header")


class BrokenDriverTest(MockCase):
    def test_each_way_to_fail_is_told_apart(self):
        self.mock()
        cases = [
            ("INIT", 803, "error driver-mismatch", "(803)"),
            ("INIT", 804, "error driver-mismatch", "only on data-centre GPUs"),
            ("INIT", 802, "error cuda-failure", "nvidia-fabricmanager"),
            ("INIT", "crash", "error cuda-failure", "start the driver was ended by signal 11"),
            ("CONTEXT", 46, "warning cuda-failure", "pick another with CUDA_VISIBLE_DEVICES"),
            ("LOAD", 221, "error jit-library-mismatch", "build with -arch=sm_70"),
            ("LAUNCH", 719, "error cuda-failure", "cannot run a kernel"),
            ("WRONG", 1, "error cuda-failure", "wrong answer"),
        ]
        for function, outcome, label, phrase in cases:
            with self.subTest(f"{function} {outcome}"):
                status = int(label.startswith("error"))
                report = self.report(status, "doctor", **{f"MOCK_{function}": outcome})
                self.assert_finding(report, label, phrase)

    def test_a_driver_that_hangs_is_given_up(self):
        self.mock()
        report = self.report(1, "doctor", "--timeout", 2, MOCK_LAUNCH="hang")
        self.assert_finding(report, "error cuda-failure", "run a kernel hung for 2 s")
        self.assertEqual(report["gpus"][0]["name"], "Tesla V100")

    def test_a_crash_in_another_drivers_jit_compiler(self):
        self.mock()
        stale = self.folder / "stale"
        self.jit_compiler(stale, "470.57.02")
        self.put_first(stale)
        report = self.report(1, "doctor", MOCK_LOAD="crash")
        fixes = self.assert_finding(report, "error jit-library-mismatch", "470.57.02", "550.54.15")
        self.assertIn(f"take {stale} out", fixes[0])

    def test_variables_that_change_loading(self):
        self.mock()
        report = self.report(0, "doctor", CUDA_DISABLE_PTX_JIT=1, CUDA_MODULE_LOADING="EAGER")
        self.assert_finding(report, "warning jit-disabled", "(223)")
        self.assertEqual(report["variables"]["CUDA_MODULE_LOADING"], "EAGER")


class FitTest(MockCase):
    def test_a_toolkit_that_has_dropped_the_gpu_gives_way_to_an_installed_one(self):
        self.mock("580.65.06", 13000)
        self.load(toolkit("13.0"), toolkit("12.9"))
        fixes = self.assert_finding(
            self.report(1, "doctor"), "error arch-dropped-by-toolkit", "V100 (7.0)", "is 12.9"
        )
        self.paste(fixes[0])
        self.assertEqual(self.report(0, "doctor")["toolkits"][0]["version"], "12.9.86")

    def test_where_nothing_names_a_toolkit_one_that_fits_wins(self):
        self.mock("580.65.06", 13000)
        self.load()
        report = self.report(0, "doctor", CMAKE_PREFIX_PATH=f"{toolkit('13.2')}:{toolkit('12.9')}")
        self.assertEqual(report["toolkits"][0]["version"], "12.9.86")
        self.assert_finding(report, "info toolkit-not-found", "no nvcc is on PATH")

    def test_a_toolkit_newer_than_the_driver(self):
        self.mock("535.104.05", 12020, "80", "NVIDIA A100")
        self.assert_finding(
            self.report(0, "doctor"), "warning ptx-too-new", "code=sm_80", "driver 550.54.14"
        )
        self.load(toolkit("13.0"))
        self.assert_finding(
            self.report(1, "doctor"), "error driver-too-old", "(35)", "driver 580.65.06"
        )

    def test_a_module_that_fits_is_named(self):
        self.mock("535.104.05", 12020)
        names = [
            "cuda/11.8.lua",
            "devel/CUDA/12.2.2.lua",
            "cuda/13.0",
            "cudnn/12.2",
            "UCX-CUDA/12.2",
        ]
        for name in names:
            self.write(f"modules/{name}", "#%Module\n")
        report = self.report(0, "doctor", MODULEPATH=self.folder / "modules")
        self.assert_finding(report, "warning ptx-too-new", "\nmodule load devel/CUDA/12.2.2\n")


class MarkdownTest(MockCase):
    def test_it_names_nobody_and_paths_stay_text(self):
        self.mock(name="V100 \x1b[2J")
        names = {"USER": "jrandom", "HOSTNAME": "node17.hpc.example.org"}
        paths = f"{self.shell['HOME']}/lib:/scratch/jrandom_2/```:/n/node17:/home/other/x"
        run = self.in_shell([PTXCHECK, "doctor", "--markdown"], CUDA_CACHE_PATH=paths, **names)
        self.assertEqual(run.status, 0, run.stdout)
        self.assertIn("=~/lib:/scratch/USER_2/```:/n/HOST:/home/USER/x\n", run.stdout)
        self.assertIn("\n````text\n", run.stdout)
        self.assertIn("V100 \\x1b[2J", run.stdout)

    def test_the_real_names_need_no_variable(self):
        user, host = getpass.getuser(), socket.gethostname()
        run = self.in_shell([PTXCHECK, "doctor", "--markdown"], CUDA_CACHE_PATH=f"/{host}/{user}")
        self.assertRegex(run.stdout, r"CUDA_CACHE_PATH=/(HOST|localhost)/(USER|root|ubuntu|user)\n")

    def test_it_excludes_json(self):
        report = self.report(2, "doctor", "--markdown")
        self.assert_finding(report, "error invalid-argument", "exclude each other")
