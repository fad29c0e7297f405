"""ci/gpu trusts the benchmark's exit status."""

from support.environment import BUILD_DIR
from support.examples import ExampleCase


class BenchmarkStatusTest(ExampleCase):
    def benchmark(self, pattern):
        program = BUILD_DIR / "tests/benchmarks/fdtd_benchmark"
        return self.run_example(program, f"--benchmark_filter={pattern}", CUDA_VISIBLE_DEVICES="")

    def test_a_case_that_cannot_run_fails(self):
        result = self.benchmark("gpu/copy")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout, "gpu/copy.*ERROR OCCURRED")

    def test_a_filter_that_matches_nothing_fails(self):
        result = self.benchmark("gpu/nothing")
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn("gpu/nothing", result.stderr)
