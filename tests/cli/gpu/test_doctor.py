"""ptxcheck doctor, against this machine's real driver."""

import os
import shutil

from support.diagnosis_case import DiagnosisCase
from support.environment import package


class DoctorTest(DiagnosisCase):
    def setUp(self):
        super().setUp()
        for name in ("LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"):
            if name in os.environ:
                self.shell[name] = os.environ[name]
        if not shutil.which("nvidia-smi") or not self.ptxcheck("doctor", "--json").json["gpus"]:
            self.assertNotIn("FDTDK_TEST_REQUIRE_GPU", os.environ, "doctor sees no GPU")
            self.skipTest("there is no GPU")
        query = "--query-gpu=name,compute_cap,driver_version"
        first = self.tool("nvidia-smi", query, "--format=csv,noheader").splitlines()[0]
        self.name, self.capability, self.driver = first.split(", ")

    def assert_healthy(self):
        report = self.report(0, "doctor")
        gpu = {"name": self.name, "compute_capability": self.capability, "kernel_ran": True}
        self.assertEqual(report["gpus"][0], gpu)
        self.assertEqual(report["kernel_module"], self.driver)
        self.assertEqual(report["libcuda"]["version"], self.driver)
        self.assertEqual([f for f in report["findings"] if f["severity"] != "info"], [])
        return report

    def assert_hidden_by(self, folder, code, *phrases):
        self.put_first(folder)
        report = self.report(1, "doctor")
        self.assertEqual(report["libcuda"]["path"], str(folder / "libcuda.so.1"))
        self.assertEqual(report["libcuda"]["cuda_error"], code)
        self.assertEqual(report["gpus"][0]["name"], self.name)
        fixes = self.assert_finding(report, "error driver-mismatch", "which works", *phrases)
        self.paste(fixes[0])
        self.assert_healthy()

    def test_a_healthy_machine_is_as_nvidia_smi_says(self):
        self.assertIn(f"CUDA Version: {self.assert_healthy()['cuda']} ", self.tool("nvidia-smi"))

    def test_the_stub_is_found_and_the_fix_works(self):
        self.assert_hidden_by(self.stub_folder(), 34, "stub")

    def test_an_older_compatibility_library_is_found_and_the_fix_works(self):
        if int(self.driver.split(".")[0]) <= 575:
            self.skipTest("the driver is not newer than 575")
        folder = package("compat-575", "cuda-compat")
        self.assert_hidden_by(folder, 803, "libcuda 575.57.08", f"module is {self.driver}")

    def test_hidden_gpus_are_no_error(self):
        report = self.report(0, "doctor", CUDA_VISIBLE_DEVICES="")
        self.assertEqual(report["gpus"], [])
        self.assert_finding(report, "warning no-gpu", "CUDA_VISIBLE_DEVICES is ''")
