"""ptxcheck fleet, on this machine's GPU."""

import os

from support.ptxcheck_case import SM_90, PtxcheckCase, recorded


class ThisGpuFleetTest(PtxcheckCase):
    def setUp(self):
        super().setUp()
        run = self.ptxcheck("check", self.write("k", recorded(SM_90)), "--json")
        if "no targets were given" in run.stderr:
            self.assertNotIn("FDTDK_TEST_REQUIRE_GPU", os.environ, run.stderr)
            self.skipTest("there is no GPU")
        self.local = run.json["results"]

    def assert_agrees_with_libcuda(self, fleet):
        def facts(results):
            return {(r["compute_capability"], r["driver"], r["verdict"]) for r in results}

        run = self.ptxcheck("check", "k", "--json", "--fleet", self.write("fleet", fleet))
        self.assertLessEqual(facts(self.local), facts(run.json["results"]), fleet)

    def test_the_probe(self):
        run = self.ptxcheck("fleet")
        self.assertEqual((run.status, run.stderr), (0, ""))
        self.assert_agrees_with_libcuda(run.stdout)
        print(run.stdout)

    def test_the_probe_where_nvidia_smi_fails(self):
        self.write("bin/nvidia-smi", "#!/bin/sh\nexit 9\n").chmod(0o755)
        run = self.ptxcheck("fleet", env={"PATH": str(self.folder / "bin")})
        self.assertEqual(run.status, 0, run.stderr)
        self.assert_agrees_with_libcuda(run.stdout)

    def test_what_nvidia_smi_prints(self):
        query = "--query-gpu=name,compute_cap,driver_version"
        for form in ("csv", "csv,noheader"):
            self.assert_agrees_with_libcuda(self.tool("nvidia-smi", query, f"--format={form}"))
