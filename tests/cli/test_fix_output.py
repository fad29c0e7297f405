"""What `ptxcheck fix` writes and prints, and that it loses nothing."""

import os
import resource
import signal
import subprocess
import sys
import zipfile

from support.environment import PTXCHECK, missing, toolkit
from support.fix_case import TOO_NEW, WHEEL, FixCase, actions, record_line, using
from support.ptxcheck_case import H100, SM_90, recorded


class OutputCase(FixCase):
    def setUp(self):
        super().setUp()
        self.options = [H100, *using("13.2")]
        self.fix(0, self.sample(TOO_NEW, "k.fatbin"), "-o", "fixed", *self.options)

    def listing(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))


class FileTest(OutputCase):
    def test_text_and_dry_run(self):
        lines = [
            "k.fatbin:",
            "  assemble the compute_80 PTX to sm_90 SASS with ptxas 13.2",
            "would write out, if ptxas agrees",
            "",
            "k.fatbin on H100 (9.0), driver 580.178.04: native",
        ]
        before = self.listing()
        run = self.ptxcheck("fix", "k.fatbin", "-o", "out", "--dry-run", *self.options)
        self.assertEqual((run.status, run.stdout.splitlines()), (0, lines))
        self.assertEqual(self.listing(), before)
        lines[2:] = ["wrote out", "", "out on H100 (9.0), driver 580.178.04: native"]
        run = self.ptxcheck("fix", "k.fatbin", "-o", "out", *self.options)
        self.assertEqual((run.status, run.stdout.splitlines(), run.stderr), (0, lines, ""))

    def test_permissions_new_folders_and_the_same_bytes_each_time(self):
        (self.folder / "k.fatbin").chmod(0o551)
        for output in "a/b/", "a/b", "a/b/k.fatbin":
            report = self.fix(0, "k.fatbin", "-o", output, *self.options)
            self.assertEqual(report["output"], "a/b/k.fatbin")
            self.assertEqual((self.folder / "a/b/k.fatbin").stat().st_mode & 0o7777, 0o551)
            self.assertEqual(self.read("a/b/k.fatbin"), self.read("fixed"))

    def test_wrong_usage_and_bad_input(self):
        (self.folder / "link").symlink_to("k.fatbin")
        (self.folder / "alias").symlink_to("lib")
        self.write("f.csv", "node,gpu,driver\nn1,H100,580\n")
        self.write("cut", recorded(TOO_NEW)[:100])
        self.write("full/notes", "mine")
        self.sample(TOO_NEW, "lib/k")
        before = self.listing()
        for arguments, phrase in [
            (["k.fatbin", H100], "needs -o OUT"),
            (["k.fatbin", "-o", "link", H100], "the input is never changed"),
            (["k.fatbin", "-o", ".", H100], "the input is never changed"),
            (["lib", "-o", "lib/out", H100], "the input is never changed"),
            (["k.fatbin", "-o", "new/../k.fatbin", H100], "the input is never changed"),
            (["k.fatbin", "-o", "new/./er/../../", H100], "the input is never changed"),
            (["k.fatbin", "-o", "new/../link", H100], "the input is never changed"),
            (["lib", "-o", "new/../alias/out", H100], "the input is never changed"),
            (["k.fatbin", "-o", "new/../f.csv", "--fleet=f.csv"], "is the fleet file"),
            (["lib", "-o", "full", H100], "holds something else"),
            (["lib", "-o", "cut", H100], "is not a folder"),
            (["k.fatbin", "-o", "cut/out", H100], "Not a directory"),
            (["k.fatbin", "-o", "out", "--gpu=H100"], "depends on the driver"),
            (["k.fatbin", "-o", "out", H100, "--toolkit=full"], "holds no ptxas"),
            (["absent", "-o", "out", H100], "No such file"),
            (["cut", "-o", "out", H100], "cut short"),
        ]:
            with self.subTest(arguments):
                self.assertIn(phrase, str(self.fix(2, *arguments)))
                self.assertEqual(self.listing(), before)
        run = self.ptxcheck("fix", "k.fatbin", "-o", "f.csv", env={"FDTDK_FLEET": "f.csv"})
        self.assertEqual(run.status, 2)
        self.assertIn("is the fleet file", run.stderr)
        self.assertIsNone(self.fix(3, "full/notes", "-o", "out", H100)["output"])

    def test_a_write_that_fails_leaves_the_old_output(self):
        self.write("lib/large", bytes(1 << 20))
        self.sample(TOO_NEW, "lib/k")
        self.write("large", recorded(TOO_NEW) + bytes(1 << 20))
        before = self.listing()
        for source, output in ("lib", "out"), ("large", "k.fatbin"):
            done = subprocess.run(
                [PTXCHECK, "fix", source, "-o", output, *self.options],
                cwd=self.folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19)),
            )
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stderr, f"cannot write {output}.*: File too large")
            self.assertEqual(self.listing(), before)
        self.assertEqual(self.read("k.fatbin"), recorded(TOO_NEW))

    def test_a_kill_leaves_nothing_behind(self):
        """This ptxas stands in for a slow one, and says when it has started."""
        os.mkfifo(self.folder / "started")
        (self.folder / "tmp").mkdir()
        script = f"""#!/bin/sh
            [ "$1" != --version ] || exec echo "Cuda compilation tools, release 13.2, V13.2.51"
            echo >"{self.folder}/started"; exec sleep 5"""
        self.write("slow/ptxas", script).chmod(0o755)
        before = self.listing()
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen(
                [PTXCHECK, "fix", "k.fatbin", "-o", "out", H100, "--toolkit=slow"],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder / "tmp")},
                stdout=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                self.read("started")
                self.assertNotEqual(self.listing(), before)
                process.send_signal(number)
                process.communicate()
            self.assertEqual((process.returncode, self.listing()), (-number, before))


class FolderTest(OutputCase):
    def test_links_permissions_times_and_records(self):
        site = self.folder / "in/site"
        self.sample(TOO_NEW, "in/site/demo/k")
        self.sample(SM_90, "in/site/demo/fine")
        os.utime(self.write("in/site/demo/a.py", "pass"), (1e9, 1e9))
        record = "demo/a.py,sha256=x,4\n{}\ndemo-1.dist-info/RECORD,,\n"
        self.write("in/site/demo-1.dist-info/RECORD", record.format("demo/k,sha256=old,1"))
        os.link(site / "demo/k", site / "twin")
        links = {"near": "demo/k", "absolute": site / "demo/k", "away": "../../fixed", "no": "no"}
        for name, target in {**links, "outside": "../../k.fatbin"}.items():
            (site / name).symlink_to(target)
        (site / "demo").chmod(0o550)
        (self.folder / "in").chmod(0o751)

        for _ in range(2):
            self.assertEqual(len(actions(self.fix(0, "in/", "-o", "deep/out", *self.options))), 2)
        out = self.folder / "deep/out/site"
        for name in "demo/k", "twin", "near", "absolute", "away", "outside":
            self.assertEqual((out / name).read_bytes(), self.read("fixed"), name)
        self.assertTrue((out / "twin").samefile(out / "demo/k"))
        self.assertEqual([os.readlink(out / n) for n in ("absolute", "no")], ["demo/k", "no"])
        self.assertEqual((out / "demo/a.py").stat().st_mtime, 1e9)
        self.assertEqual(
            [p.stat().st_mode & 0o777 for p in (out / "demo", out.parent)], [0o550, 0o751]
        )
        self.assertEqual(
            (out / "demo-1.dist-info/RECORD").read_text(),
            record.format(record_line("demo/k", self.read("fixed"))),
        )
        self.assertEqual(self.read("k.fatbin"), recorded(TOO_NEW))

        self.write("deep/out/site/later", "mine")
        self.assertIn(
            "holds something else", str(self.fix(2, "in", "-o", "deep/out", *self.options))
        )

    def test_a_program_in_the_input_runs_only_if_toolkit_points_into_it(self):
        self.sample(TOO_NEW, "cuda-demo/k")
        for name in "ptxas", "nvcc":
            self.write(f"cuda-demo/bin/{name}", f"#!/bin/sh\n: >'{self.folder}/ran'").chmod(0o755)
        (self.folder / "links").mkdir()
        (self.folder / "links/ptxas").symlink_to("../cuda-demo/bin/ptxas")
        env = {
            "HOME": str(self.folder),
            "CUDA_HOME": f"{self.folder}/cuda-demo",
            "PATH": f"{self.folder}/cuda-demo/bin:{self.folder}/links:{toolkit('13.2')}/bin",
        }
        for options, status, runs in [
            ([], 0, False),
            (["--toolkit=."], 2, False),
            (["--toolkit=cuda-demo"], 2, True),
        ]:
            run = self.ptxcheck("fix", "cuda-demo", "--dry-run", H100, *options, env=env)
            self.assertEqual((run.status, (self.folder / "ran").exists()), (status, runs), run)

    def test_a_damaged_file_is_copied_and_reported(self):
        self.sample(TOO_NEW, "in/k")
        self.write("in/cut", recorded(TOO_NEW)[:100])
        report = self.fix(2, "in", "-o", "out", *self.options)
        self.assertEqual([r["verdict"] for r in report["results"]], ["unreadable", "native"])
        self.assertEqual(self.read("out/cut"), self.read("in/cut"))


class WheelTest(OutputCase):
    def members(self, name):
        with zipfile.ZipFile(self.folder / name) as wheel:
            return [
                (entry.filename, entry.external_attr, entry.date_time, wheel.read(entry))
                for entry in wheel.infolist()
            ]

    def test_only_the_code_and_its_record_change_and_pip_is_content(self):
        def files(code):
            return {"demo/__init__.py": b"", "demo/k,\u00e9.so": code, "demo/k.so": code}

        self.wheel(files(recorded(TOO_NEW)), f"house/{WHEEL}")
        self.wheel(files(self.read("fixed")), f"expected/{WHEEL}")
        self.fix(0, "house", "-o", "out", *self.options)
        self.assertEqual(self.members(f"out/{WHEEL}"), self.members(f"expected/{WHEEL}"))
        self.fix(0, f"out/{WHEEL}", "-o", "again/", *self.options)
        self.assertEqual(self.read(f"again/{WHEEL}"), self.read(f"out/{WHEEL}"))

        self.tool(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "env")
        pip = ["env/bin/python", "-m", "pip", "--disable-pip-version-check"]
        if subprocess.run([*pip, "--version"], cwd=self.folder, capture_output=True).returncode:
            missing("this Python has no pip")
        self.tool(*pip, "install", "--no-index", f"out/{WHEEL}")
        self.assertEqual([r["verdict"] for r in self.check(0, "env/lib", H100)], ["native"] * 2)
        self.tool(*pip, "uninstall", "--yes", "demo")
        self.assertEqual(list(self.folder.glob("env/lib/*/site-packages/*")), [])

    def test_zips_of_other_writers(self):
        """A stream has each size behind its member, and 65,536 members need zip64 records."""
        cat = subprocess.Popen(["sh", "-c", "cat >in.zip"], cwd=self.folder, stdin=subprocess.PIPE)
        with cat, zipfile.ZipFile(cat.stdin, "w") as archive:
            archive.comment = b"a comment"
            with archive.open("./k", "w", force_zip64=True) as member:
                member.write(recorded(TOO_NEW))
            for number in range(1 << 16):
                archive.writestr(f"{number}/", "")
        self.fix(0, "in.zip", "-o", "out.zip", *self.options)
        with zipfile.ZipFile(self.folder / "out.zip") as archive:
            self.assertEqual(archive.read("./k"), self.read("fixed"))
            self.assertEqual((len(archive.namelist()), archive.comment), (65537, b"a comment"))
