"""The command line, the exit statuses, and the exact text."""

import json
import os
import pty
import subprocess

from support.archives import tar
from support.environment import PTXCHECK
from support.ptxcheck_case import H100, SM_80, SM_90, PtxcheckCase, recorded

PTX_7_8 = ".version 7.8\n.target sm_70\n.address_size 64\n.visible .entry k() { ret; }\n"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


class TextTest(PtxcheckCase):
    def test_one_result(self):
        self.write("kernel.ptx", PTX_7_8)
        run = self.ptxcheck("kernel.ptx", "--gpu", "V100", "--driver", "470.57.02")
        self.assertEqual(run.status, 1)
        self.assertEqual(
            run.stdout.splitlines(),
            [
                "kernel.ptx on V100 (7.0), driver 470.57.02: fails with "
                "CUDA_ERROR_UNSUPPORTED_PTX_VERSION (222)",
                "  error[ptx-too-new]: the PTX is ISA 7.8 (CUDA 11.8), and this driver stops at "
                "7.4 (CUDA 11.4)",
                "  fix: ptxcheck fix kernel.ptx -o kernel-fixed.ptx --gpu V100 --driver 470.57.02",
                "  or:  rebuild with -gencode arch=compute_70,code=sm_70",
                "  or:  use driver 520.61.05 or later",
            ],
        )

    def test_many_results_fit_a_screen_with_the_worst_first_and_each_cause_once(self):
        for index in range(300):
            self.write(f"env/{index:03}", b"data" + recorded(SM_80 if index > 297 else SM_90))
        run = self.ptxcheck("check", "env", H100, "--gpu=H200@535")
        lines = run.stdout.splitlines()
        self.assertEqual(run.status, 1)
        self.assertEqual(
            lines[:2],
            ["file     H100@580.178.04  H200@535.54.03", "env/298  fails 209        fails 209"],
        )
        self.assertLessEqual(len(lines), 24)
        self.assertIn("300 files, at their worst: 2 fails, 298 native", lines)
        self.assertEqual(run.stdout.count("error[no-kernel-image]"), 1)
        verbose = self.ptxcheck("check", "env", H100, "--gpu=H200@535", "--verbose")
        self.assertEqual(verbose.stdout.count(": native\n"), 2 * 298)

    def test_a_summary_says_what_is_wrong_with_each_damaged_file(self):
        for index in range(6):
            self.write(f"env/{index}", recorded(SM_90)[: {0: 10, 1: 100}.get(index)])
        run = self.ptxcheck("check", "env", H100)
        self.assertEqual(run.status, 2)
        self.assertIn("env/0:\n  error[unreadable]: fatbin container at offset 0x0", run.stdout)
        self.assertIn("env/1:\n  error[unreadable]: fatbin container's content at", run.stdout)
        self.assertIn("4 native", run.stdout)

    def test_inspect(self):
        self.write("k", recorded("cuda12.9-sm_80+compute_80.fatbin"))
        self.assertEqual(
            self.ptxcheck("inspect", "k").stdout.splitlines(),
            [
                "k: fatbin, 3.3 KiB in 1 module",
                "  toolkit: CUDA 12.9",
                "  oldest driver: 525.60.13 for its SASS, 575.51.03 for its PTX",
                "  architecture  kind  images  ISA  compression  stored   size",
                "  sm_80         sass  1       -    none         2.7 KiB  2.7 KiB",
                "  compute_80    ptx   1       8.8  lz4          450 B    682 B",
            ],
        )

    def test_inspect_as_json(self):
        self.write("k", recorded("cuda12.9-sm_100a+compute_100a.fatbin"))
        (module,) = self.inspect("k")[0]["modules"]
        self.assertCountEqual(
            [(i["kind"], i["arch"], i["ptx_isa"], i["compression"]) for i in module["images"]],
            [("sass", "sm_100a", None, "none"), ("ptx", "compute_100a", "8.8", "lz4")],
        )

    def on_terminal(self, **variables):
        ours, theirs = pty.openpty()
        command = [PTXCHECK, self.write("k", recorded(SM_90)), H100]
        subprocess.run(command, stdout=theirs, env={"TERM": "xterm", **variables}, check=True)
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            return terminal.read(4096)

    def test_colour_only_on_a_terminal_that_wants_it(self):
        self.assertIn(b"\033[32mnative\033[0m", self.on_terminal())
        self.assertIn(b": native\r\n", self.on_terminal(NO_COLOR="1"))
        self.assertIn(b": native\r\n", self.on_terminal(TERM="dumb"))

    def test_names_stay_text(self):
        name = os.fsdecode(b'\033[2J\n\xff"\xc3\xa9')
        self.write(f"env/{name}", tar({name: recorded(SM_80)}))
        for arguments in (["check", H100], ["check", H100, "-v"], ["inspect"], ["inspect", "-v"]):
            text = self.ptxcheck(*arguments, "env").stdout
            self.assertIn('\\x1b[2J\\x0a\\xff"é', text)
            self.assertNotIn("\033", text)
        self.assertEqual(self.check(1, "env", H100)[0]["file"], 'env/\033[2J\n\ufffd"é')

    def test_odd_paths_are_paths(self):
        for name in ("[a,b]", "-x", "inspect", "a b;c"):
            self.write(name, recorded(SM_90))
            self.assert_verdict(0, "native", H100, "--", name)

    def test_ptx_with_bytes_that_the_driver_refuses(self):
        self.assert_verdict(
            1, "fails 200 ptx-invalid", self.write("k.ptx", "\ufeff" + PTX_7_8), H100
        )
        result = self.assert_verdict(
            1, "fails 218 ptx-invalid", self.write("k.ptx", PTX_7_8 + "// in \u00b5m\n"), H100
        )
        self.assertIn("not ASCII", result["findings"][0]["message"])
        self.assertEqual(self.ptxcheck("fix", "k.ptx", "-o", "fixed.ptx", H100).status, 0)
        self.assertEqual((self.folder / "fixed.ptx").read_text(), PTX_7_8 + "// in ??m\n")

    def test_ptx_in_data_does_not_take_in_what_follows_it(self):
        self.assert_verdict(
            0, "jit", self.write("k", b"data\0" + PTX_7_8.encode() + b"Pw\xda\0"), H100
        )

    def test_output_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                [PTXCHECK, self.write("k", recorded(SM_90)), H100],
                stdout=full,
                stderr=subprocess.PIPE,
                check=False,
            )
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"cannot write the output", done.stderr)


class ExitStatusTest(PtxcheckCase):
    def test_2_wins_over_1_and_1_over_3(self):
        runs, fails = self.write("runs", recorded(SM_90)), self.write("fails", recorded(SM_80))
        unknown = self.write("unknown", PTX_7_8.replace("7.8", "30.0"))
        paths = []
        for path, status, verdict in [
            (runs, 0, "native"),
            (unknown, 3, "unknown"),
            (fails, 1, "fails"),
            ("missing", 2, "unreadable"),
        ]:
            paths.append(path)
            self.assertEqual(
                self.check(status, *paths, "--gpu=H100@latest")[-1]["verdict"], verdict
            )

    def test_strict_fails_a_deliberate_gap(self):
        both = recorded("cuda12.0-sm_70+sm_90-compressall.fatbin") + recorded(
            "cuda12.0-sm_90a.fatbin"
        )
        arguments = [self.write("k", both), "--gpu=V100@535"]
        self.assertIs(
            self.assert_verdict(0, "partial 209 no-kernel-image", *arguments)["deliberate"], True
        )
        self.assert_verdict(1, "partial 209 no-kernel-image", *arguments, "--strict")
        self.assert_verdict(3, "unknown driver-not-given", "k", "--gpu=V100")
        self.assert_verdict(1, "partial 209 no-kernel-image", "k", "--gpu=V100", "--strict")

    def test_inspect_has_statuses_too(self):
        for path, status, phrase in [
            (self.write("text", "text"), 3, "no device code"),
            ("missing", 2, "No such file"),
            ("/dev/zero", 2, "not a regular file"),
        ]:
            run = self.ptxcheck("inspect", path)
            self.assertEqual(run.status, status)
            self.assertIn(phrase, run.stdout)

    def test_damage_is_found_in_the_image_that_loads_and_with_deep_in_any(self):
        image = recorded("cuda13.0-sm_100.fatbin")
        self.write("k", image * 4000 + image.replace(b"\x7fELF", b"junk"))
        self.assert_verdict(2, "unreadable unreadable", "k", "--gpu=B200@580")
        self.assert_verdict(1, "fails 209 no-kernel-image", "k", H100)
        self.assert_verdict(2, "unreadable unreadable", "k", H100, "--deep")


class TargetsTest(PtxcheckCase):
    def setUp(self):
        super().setUp()
        self.write("k", recorded(SM_90))
        nodes = [
            {"hosts": ["n1", "n2"], "driver": "535.104.05", "gpus": [{"name": "NVIDIA H100 PCIe"}]},
            {"hosts": ["down"]},
        ]
        self.write("fleet.json", json.dumps({"schema": 1, "nodes": nodes}))

    def test_each_gpu_may_have_its_own_driver(self):
        results = self.check(
            1, "--gpu", "H100", "k", "--gpu", "sm_90@470.57.02", "--driver", "12.4"
        )
        self.assertEqual(
            [(r["gpu"], r["driver"], r["verdict"]) for r in results],
            [("H100", "550.54.14", "native"), ("sm_90", "470.57.02", "fails")],
        )

    def test_a_fleet_file_by_option_or_variable(self):
        results = self.check(3, "k", "--fleet", "fleet.json")
        self.assertEqual(
            [(r["hosts"], r["verdict"]) for r in results],
            [(["n1", "n2"], "native"), (["down"], "unknown")],
        )
        self.assertEqual(self.check(3, "k", env={"FDTDK_FLEET": "fleet.json"}), results)
        self.assertEqual(len(self.check(0, "k", H100, env={"FDTDK_FLEET": "fleet.json"})), 1)

    def test_this_shells_variables_do_not_reach_another_machine(self):
        (result,) = self.check(0, "k", H100, env={"CUDA_FORCE_PTX_JIT": "1"})
        self.assertEqual(result["verdict"], "native")

    def test_wrong_usage_says_what_is_wrong(self):
        cases = [
            ([], "--gpu A100 --driver"),
            (["--gpu=Z9"], "'Z9' is not a GPU"),
            ([H100, "--driver", ""], "the value is empty"),
            (["--gpu=H100@new"], "'new' is not a driver"),
            (["--driver=535"], "describe a --gpu"),
            ([H100, "--fleet=fleet.json"], "exclude each other"),
            (["--fleet=missing.json"], "fleet file missing.json: cannot open"),
            ([H100, "--os=mac"], "neither linux nor windows"),
            ([H100, "--env=X"], "NAME=VALUE"),
            ([H100, "--frobnicate"], "--frobnicate"),
        ]
        for arguments, phrase in cases:
            with self.subTest(arguments):
                run = self.ptxcheck("check", "k", *arguments, "--json", env=NO_GPU)
                self.assertEqual(run.status, 2)
                self.assertIn(phrase, run.stderr)
                self.assertEqual(run.json["findings"][0]["severity"], "error")
