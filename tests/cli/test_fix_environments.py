"""The fixed copy of an environment runs its own files, or is refused."""

import shutil
import sys

from support.fix_case import TOO_NEW, FixCase, record_line, using
from support.ptxcheck_case import H100


class EnvironmentTest(FixCase):
    def make_venv(self, name):
        """With a script as pip writes it, which prints the file that it would load."""
        self.tool(sys.executable, "-m", "venv", "--without-pip", self.folder / name)
        (site,) = (self.folder / name).glob("lib/python*/site-packages")
        self.sample(TOO_NEW, f"{site}/demo/k")
        self.write(f"{site}/demo/__init__.py", f"ROUTE = '{self.folder / name}'\n")
        script = f"#!{self.folder / name}/bin/python\nimport demo; print(demo.__file__)\n"
        self.write(f"{name}/bin/demo", script).chmod(0o755)
        self.write(f"{site}/demo-1.dist-info/RECORD", "../../../bin/demo,sha256=old,1\n")
        return site

    def fix_folder(self, status, name, output, *options):
        return self.fix(status, name, "-o", output, H100, *using("13.2"), *options)

    def assert_runs_itself(self, name):
        activated = '. "$0/bin/activate"; python -B -c "import demo; print(demo.__file__)"'
        for command in ["sh", "-c", activated, name], [f"{name}/bin/demo"]:
            self.assertIn(f"{self.folder}/{name}/lib/", self.tool(*command))

    def test_a_virtual_environment(self):
        site = self.make_venv("venv").relative_to(self.folder / "venv")
        for _ in range(2):
            self.fix_folder(0, "venv", "out")
        self.assert_runs_itself("out")
        self.assert_runs_itself("venv")
        self.assertEqual(
            self.read(f"out/{site}/demo-1.dist-info/RECORD").decode().strip(),
            record_line("../../../bin/demo", self.read("out/bin/demo")),
        )
        source = f"{site}/demo/__init__.py"
        self.assertEqual(self.read(f"out/{source}"), self.read(f"venv/{source}"))

    def test_one_that_was_made_through_a_link_or_has_been_copied(self):
        (self.folder / "nfs").mkdir()
        (self.folder / "home").symlink_to("nfs")
        self.make_venv("home/venv")
        shutil.copytree(self.folder / "nfs/venv", self.folder / "copy", symlinks=True)
        for name, output in ("nfs/venv", "first"), ("copy", "second"):
            self.fix_folder(0, name, output)
            self.assert_runs_itself(output)

    def test_one_in_a_project_that_is_installed_as_editable(self):
        site = self.make_venv("project/.venv")
        self.write("project/src/mine.py", "")
        self.write(f"{site}/mine.pth", f"{self.folder}/project/src\n{self.folder}/project2\n")
        self.fix_folder(0, "project", "out")
        self.assert_runs_itself("out/.venv")
        (paths,) = self.folder.glob("out/.venv/lib/*/site-packages/mine.pth")
        self.assertEqual(paths.read_text(), f"{self.folder}/out/src\n{self.folder}/project2\n")

    def test_a_conda_environment(self):
        """conda pads a prefix in a binary file with NULs, to the 255 bytes of its placeholder."""

        def files(name):
            prefix = f"{self.folder}/{name}"
            padded = f"{prefix}/lib/plugins".encode() + bytes(256 - len(prefix))
            return {
                "lib/pkgconfig/a.pc": f"prefix={prefix}\nCflags: -I{prefix}/include\n".encode(),
                "lib/liba.so": b"\0first\0" + padded + f"{self.folder}/env/unpadded\0x".encode(),
            }

        self.write("env/conda-meta/history", "")
        self.sample(TOO_NEW, "env/lib/k")
        for name, content in files("env").items():
            self.write(f"env/{name}", content)
        for output in "e", "env-fixed":
            self.fix_folder(0, "env", output)
            self.assertEqual({n: self.read(f"{output}/{n}") for n in files(output)}, files(output))

    def assert_refused_with_a_way(self, name, output, phrase):
        report = self.fix_folder(2, name, output)
        self.assertIn(phrase, str(report))
        self.assertFalse((self.folder / output).exists())
        run = self.ptxcheck("fix", name, "-o", output, H100, "--dry-run")
        self.fix_folder(0, name, output, "--no-relocate")
        self.tool("sh", "-c", run.stderr.split("original's place: ")[1])
        self.check(0, name, H100)
        self.check(1, f"{name}-original", H100)

    def test_a_path_that_scripts_cannot_hold(self):
        self.make_venv("venv")
        self.assertIn("too long for the #! line", str(self.fix_folder(2, "venv", "x" * 150)))
        self.assert_refused_with_a_way("venv", "it's $(new)", "its scripts cannot name a path")
        self.assert_runs_itself("venv")

    def test_an_absolute_runpath_into_the_folder(self):
        self.require("cc")
        self.sample(TOO_NEW, "build/code")
        code = 'asm(".section .nv_fatbin, \\"a\\"; .balign 8; .incbin \\"build/code\\"; .text");'
        self.write("k.c", code + "int k(void) { return 0; }")
        self.write("main.c", "int k(void); int main() { return k(); }")
        self.tool("cc", "-shared", "-fPIC", "k.c", "-o", "build/libk.so")
        self.tool(
            "cc", "main.c", "-Lbuild", "-lk", f"-Wl,-rpath,{self.folder}/build", "-obuild/app"
        )
        self.assert_refused_with_a_way("build", "out", "app finds its libraries by the absolute")
        self.tool("build/app")
