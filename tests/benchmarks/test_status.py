"""ci/gpu trusts the benchmark's exit status."""

import os
import subprocess
import unittest

from support.environment import BUILD_DIR


def benchmark(pattern):
    return subprocess.run(
        [BUILD_DIR / "tests/benchmarks/fdtd_benchmark", f"--benchmark_filter={pattern}"],
        env={**os.environ, "CUDA_VISIBLE_DEVICES": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


class BenchmarkStatusTest(unittest.TestCase):
    def test_a_case_that_cannot_run_fails(self):
        result = benchmark("gpu/copy")
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertRegex(result.stdout, "gpu/copy.*ERROR OCCURRED")

    def test_a_filter_that_matches_nothing_fails(self):
        result = benchmark("gpu/nothing")
        self.assertEqual(result.returncode, 2, result.stdout)
        self.assertIn("gpu/nothing", result.stdout)
