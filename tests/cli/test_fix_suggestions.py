"""The `ptxcheck fix` commands that `check` prints. Each is run as printed."""

import shlex

from support.archives import tar
from support.environment import toolkit
from support.fix_case import TOO_NEW, TOO_NEW_PTX, WHEEL, FixCase
from support.ptxcheck_case import H100, SM_90, recorded

GPU = "--gpu=H100@580"


class SuggestionTest(FixCase):
    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def run_suggestions(self, *arguments, stdin=b""):
        """Returns the commands, which have all passed and changed no file that was there."""
        results = self.ptxcheck("check", "--json", *arguments, stdin=stdin).json["results"]
        fixes = [fix for r in results for finding in r["findings"] for fix in finding["fixes"]]
        commands = list(dict.fromkeys(fix for fix in fixes if fix.startswith("ptxcheck fix")))
        for command in commands:
            before = self.contents()
            run = self.ptxcheck(*shlex.split(command)[1:], env={"CUDA_HOME": str(toolkit("13.2"))})
            self.assertEqual(run.status, 0, command + run.stdout + run.stderr)
            self.assertLess(before.items(), self.contents().items())
        return commands

    def outputs(self, *arguments):
        return [shlex.split(command)[4] for command in self.run_suggestions(*arguments)]

    def test_names_stay_text(self):
        name = self.sample(TOO_NEW, "-it's $(odd).bin").name
        self.assertEqual(
            self.outputs("./" + name, "--gpu=NVIDIA H100", "--driver=580"),
            ["./-it's $(odd)-fixed.bin"],
        )

    def test_only_the_targets_that_it_would_serve(self):
        self.sample(TOO_NEW, "k.fatbin")
        self.assertEqual(
            self.run_suggestions("k.fatbin", H100, "--gpu=T4@580"),
            ["ptxcheck fix k.fatbin -o k-fixed.fatbin --gpu 9.0@580.178.04"],
        )

    def test_a_fleet_from_a_pipe_is_spelt_out(self):
        self.sample(TOO_NEW, "k")
        self.assertEqual(
            self.run_suggestions("k", "--fleet=-", stdin=b"node,gpu,driver\nn1,H100,580.65.06\n"),
            ["ptxcheck fix k -o k-fixed --gpu 9.0@580.65.06"],
        )

    def test_a_whole_package_or_else_the_one_file(self):
        self.sample(TOO_NEW, "lib/a.fatbin")
        self.wheel({"k": recorded(TOO_NEW)})
        self.write("a.tar", tar({"k": recorded(TOO_NEW)}))
        self.assertEqual(self.outputs("lib/", WHEEL, "a.tar", GPU), ["lib-fixed", f"fixed/{WHEEL}"])
        self.write("lib/b.fatbin", recorded(SM_90).replace(b"scale", b"other"))
        self.sample(TOO_NEW, "lib/more/a.fatbin")
        self.assertEqual(
            self.outputs("lib", "--gpu=A100@580"), ["a-fixed.fatbin", "a-fixed-2.fatbin"]
        )

    def test_no_output_replaces_a_file_or_another_output(self):
        names = ["a/k.ptx", "b/k.ptx", "k.ptx"]
        for name in names:
            self.sample(TOO_NEW_PTX, name)
        self.write("k-fixed.ptx", "mine")
        self.wheel({"k": recorded(TOO_NEW)})
        self.write("fixed", "mine")
        self.assertCountEqual(
            self.outputs(*names, WHEEL, GPU),
            ["a/k-fixed.ptx", "b/k-fixed.ptx", "k-fixed-2.ptx", f"fixed-2/{WHEEL}"],
        )

    def build_program(self, rpath):
        self.require("cc")
        self.sample(TOO_NEW, "code")
        code = 'asm(".section .nv_fatbin, \\"a\\"; .balign 8; .incbin \\"code\\"; .text");\n'
        self.write("near.c", "int near(void) { return 0; }")
        self.write("k.c", code + "int near(void); int main() { return near(); }")
        (self.folder / "app").mkdir()
        self.tool("cc", "-shared", "-fPIC", "near.c", "-o", "app/libnear.so")
        link = ["k.c", "-Lapp", "-lnear", f"-Wl,-rpath,{rpath}"]
        self.tool("cc", *link, "-o", "app/sim.x")
        self.tool("cc", "-shared", "-fPIC", *link, "-o", "app/libk.so.1")

    def test_what_uses_origin_stays_beside_its_libraries(self):
        self.build_program("$ORIGIN")
        (self.folder / "link").symlink_to("app/sim.x")
        self.assertEqual(self.outputs("link", GPU), [f"{self.folder}/app/sim-fixed.x"])
        self.tool("app/sim-fixed.x")
        self.assertEqual(self.outputs("app/libk.so.1", GPU), ["app/libk-fixed.so.1"])
        self.assertNotIn("not found", self.tool("ldd", "app/libk-fixed.so.1"))

    def test_a_folder_whose_copy_would_load_the_old_libraries_is_not_offered(self):
        self.build_program(self.folder / "app")
        self.assertEqual(self.run_suggestions("app", GPU), [])
