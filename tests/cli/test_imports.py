"""check on what a Python environment imports from outside its own folder."""

import json
import os
import subprocess

from support.job_case import SITE, JobCase, banner, module
from support.ptxcheck_case import PTXCHECK

BASE_SITE = "base/lib/python3.11/site-packages"


class ImportsCase(JobCase):
    def setUp(self):
        super().setUp()
        self.general = self.make_library("libk.so", [module("70 80 90")])
        self.ampere = self.make_library("libk.so", [module("80", "other")])
        self.install("good", "1.0", {"good/libk.so": self.general})

    def assert_is_judged(self, name):
        self.assert_report(1, "env --gpu=V100@535", name, "no code for compute capability 7.0")
        self.assert_report(0, "env --gpu=A100@535")


class EditableTest(ImportsCase):
    def test_the_hook_of_each_build_backend(self):
        self.write("src/sim/__init__.py", "")
        self.write("src/sim/_core.cpython-311.so", self.ampere)
        source = self.folder / "src"
        for name, text in {
            "__editable__.sim-1.0.pth": f"{source}\n",
            "easy-install.pth": f"\ufeff# projects\r\n{source}  \r\n",
            "relative.pth": "../../../../src",
            "layer.pth": f"import site; site.addsitedir('{source}')",
            "__editable___sim_1_0_finder.py": f"MAPPING = {{'sim': '{source}/sim'}}",
            "__editable___core_1_0_finder.py": f"MAPPING = {{'_core': '{source}/sim/_core'}}",
            "_editable_impl_sim.py": f"F.map_module('sim', '{source}/sim/__init__.py')",
            "_sim_editable_loader.py": f"install(\n    'sim',\n    \"{source}\",\n)",
        }.items():
            with self.subTest(name):
                self.write(f"{SITE}/{name}", text)
                self.assert_is_judged("_core.cpython-311.so")
                self.assert_report(1, f"{SITE} --gpu=V100@535", "_core.cpython-311.so")
                self.assert_report(0, "env --gpu=V100@535 --no-deps")
                (self.folder / SITE / name).unlink()

    def test_the_rest_of_a_checkout_is_no_part_of_the_job(self):
        self.write(f"{SITE}/sim.pth", str(self.folder / "sim"))
        for name in ("pyproject.toml", "sim/__init__.py", "tests/__init__.py"):
            self.write(f"sim/{name}", "")
        for name in ("build/old.so", "tests/a.so", ".venv/a.so", "sim/CMakeFiles/a.so", "sim/a.o"):
            self.write(f"sim/{name}", self.ampere)
        self.assert_report(0, "env --gpu=V100@535")
        self.write("sim/sim/lib/libcore.so.1", self.ampere)
        self.assert_is_judged("libcore.so.1")

    def test_a_file_counts_once_and_is_fixed_where_it_lies(self):
        self.write(f"{SITE}/sim.pth", f"{self.folder}/src\n" * 2)
        self.write("src/sim/_core.so", self.ampere)
        for inputs in (["env"], ["env", "src"]):
            files = [result["file"] for result in self.check(1, *inputs, "--gpu=V100@535")]
            self.assertEqual(sum(file.endswith("_core.so") for file in files), 1)
        self.assertNotIn("ptxcheck fix env", self.assert_report(1, "env --gpu=V100@535"))

    def test_a_checkpoint_is_no_list_of_folders(self):
        self.write("src/sim/_core.so", self.ampere)
        self.write("env/models/weights.pth", str(self.folder / "src"))
        self.assert_report(0, "env --gpu=V100@535")

    def test_a_folder_that_is_not_on_this_machine(self):
        self.write(f"{SITE}/sim.pth", str(self.folder / "gone"))
        self.assert_report(0, "env --gpu=V100@535", "gone, which is not on this machine")
        self.assert_report(3, "env --gpu=V100@535 --strict", "not-followed")

    def test_a_folder_that_cannot_be_listed_is_no_pass(self):
        self.write(f"{SITE}/sim.pth", str(self.folder / "src"))
        for name in ("sim/__init__.py", "sim/lib/libk.so", "sim/tests/a.so"):
            self.write(f"src/{name}", self.general)
        as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        command = [
            *(as_user if os.geteuid() == 0 else []),
            PTXCHECK,
            "check",
            "env",
            "--gpu=V100@535",
        ]
        for name, status in {"src": 2, "src/sim": 2, "src/sim/lib": 2, "src/sim/tests": 0}.items():
            with self.subTest(name):
                (self.folder / name).chmod(0o111)
                run = subprocess.run(
                    command, cwd=self.folder, capture_output=True, text=True, check=False
                )
                (self.folder / name).chmod(0o755)
                self.assertEqual(run.returncode, status, run.stdout + run.stderr)
                self.assertEqual("cannot list the folder" in run.stdout + run.stderr, status != 0)


class VariablesTest(ImportsCase):
    def test_the_jobs_python_path(self):
        self.write("env/pyvenv.cfg", "home = /usr/bin")
        self.install("sim", "1.0", {"sim/libk.so": self.ampere}, site="modules/sim")
        self.write("src/own/_core.so", self.ampere)
        arguments = "env --gpu=V100@535 --env PYTHONPATH="
        self.assert_report(1, f"{arguments}:modules/sim/:", "sim 1.0")
        self.assert_report(1, f"{arguments}{self.folder}/src", "_core.so")
        self.assert_report(0, f"{arguments}{self.folder}/gone", "gone, which is not on this")
        self.assert_report(0, f"{arguments}src --no-deps")
        self.assert_report(1, f"{SITE}/ --gpu=V100@535 --env PYTHONPATH=src", "_core.so")
        self.write("nested/space/a/b/_inner.so", self.ampere)
        self.assert_report(1, f"{arguments}nested", "_inner.so")
        shell = {"PYTHONPATH": "src"}
        self.assertEqual(self.ptxcheck("check", "env", "--gpu=V100@535", env=shell).status, 0)
        self.assertEqual(
            self.ptxcheck("check", "env", "--gpu=V100@535", "--deps", env=shell).status, 1
        )

    def test_the_users_site_comes_before_a_conda_environment(self):
        self.write("env/conda-meta/history", "")
        user_site = "user-base/lib/python3.11/site-packages"
        self.install("good", "2.0", {"good/libk.so": self.ampere}, site=user_site)
        self.assert_is_judged("good 2.0")
        self.assert_report(0, "env --gpu=V100@535 --env PYTHONNOUSERSITE=1")
        (self.folder / "home").mkdir()
        (self.folder / "user-base").rename(self.folder / "home/.local")
        home = {"HOME": str(self.folder / "home"), "PYTHONUSERBASE": ""}
        self.assertEqual(self.ptxcheck("check", "env", "--gpu=V100@535", env=home).status, 1)
        for value, status in {"1": 0, "": 1, "***unset***": 1}.items():
            state = {"env_vars": {"PYTHONNOUSERSITE": value}}
            self.write("env/conda-meta/state", json.dumps(state))
            run = self.ptxcheck("check", "env", "--gpu=V100@535", env=home)
            self.assertEqual(run.status, status, run.stdout)

    def test_the_users_site_of_another_python_or_beside_an_isolated_venv(self):
        self.write("base/bin/python3.11", "")
        for python, shares, status in (
            ("3.12", "true", 0),
            ("3.11", "false", 0),
            ("3.11", "true", 1),
        ):
            site = f"user-base/lib/python{python}/site-packages"
            self.install("sim", "1.0", {"sim/libk.so": self.ampere}, site=site)
            self.write(
                "env/pyvenv.cfg",
                f"home = {self.folder}/base/bin\ninclude-system-site-packages = {shares}\n",
            )
            self.assert_report(status, "env --gpu=V100@535", *["sim 1.0"][:status])
        self.install("sim", "2.0", {"sim/libk.so": self.general})
        self.assert_report(0, "env --gpu=V100@535")


class BaseEnvironmentTest(ImportsCase):
    def setUp(self):
        super().setUp()
        self.write("base/bin/python3.11", "")
        self.include_base("true")

    def include_base(self, answer, home="base/bin"):
        self.write(
            "env/pyvenv.cfg",
            f"home = {self.folder / home}\ninclude-system-site-packages = {answer}\n",
        )

    def test_its_packages_count_if_it_is_included(self):
        self.install("sim", "1.0", {"sim/libk.so": self.ampere}, site=BASE_SITE)
        self.assert_is_judged("sim 1.0")
        self.include_base("false")
        self.assert_report(0, "env --gpu=V100@535")

    def test_debians_layout(self):
        self.install("sim", "1.0", {"a.so": self.ampere}, site="base/lib/python3/dist-packages")
        self.assert_is_judged("sim 1.0")

    def test_a_package_of_the_environment_hides_that_of_its_base(self):
        self.install("good", "0.9", {"good.libs/libk.so": self.ampere}, site=BASE_SITE)
        self.install("sim-cu11", "1.0", {"sim/libk.so": self.ampere}, site=BASE_SITE)
        self.install("sim-cu12", "1.0", {"sim/__init__.py": b""})
        self.assertEqual([*self.packages(0, "env", "--gpu=V100@535")], ["good"])

    def test_its_packages_get_the_environments_compiler(self):
        self.install("cupy-cuda12x", "13.4.1", {"cupy/__init__.py": b""}, site=BASE_SITE)
        nvrtc = self.make_library("libnvrtc.so.12", text=banner("12.6"))
        self.install("nvidia-cuda-nvrtc-cu12", "12.6.77", {"nvidia/libnvrtc.so.12": nvrtc})
        self.assert_report(0, "env --gpu=A100@535")
        self.assert_report(1, "env --gpu=B200@580", "cupy-cuda12x", "NVRTC 12.6 does not know")

    def test_a_base_that_is_not_on_this_machine(self):
        self.include_base("true", "gone/bin")
        self.assert_report(0, "env --gpu=V100@535", "gone/bin, which is not on this machine")
        self.assert_report(3, "env --gpu=V100@535 --strict", "not-followed")
