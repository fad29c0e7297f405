"""The bridge to CTest loses no test, and hides no skip."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).with_name("run_case.py")
SAMPLE = """
import unittest
from support.environment import toolkit

class AnyName(unittest.TestCase):
    def test_runs(self): pass

class Partly(AnyName):
    def test_needs_a_toolkit(self): toolkit("0.1")
"""


class RunCaseTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "test_sample.py").write_text(SAMPLE)

    def runner(self, *arguments, **variables):
        inherited = {k: v for k, v in os.environ.items() if k != "FDTDK_TEST_REQUIRE_ALL"}
        return subprocess.run(
            [sys.executable, "-B", RUNNER, *arguments],
            cwd=self.folder,
            env={**inherited, **variables},
            capture_output=True,
            text=True,
        )

    def test_classes_of_any_name_are_listed(self):
        listed = self.runner("list", "test_sample.py").stdout
        self.assertEqual(listed, "test_sample.py AnyName\ntest_sample.py Partly\n")

    def test_a_file_without_tests_is_an_error(self):
        (self.folder / "test_empty.py").write_text("def test_function(): pass\n")
        run = self.runner("list", "test_sample.py", "test_empty.py")
        self.assertEqual((run.returncode, run.stderr), (1, "test_empty.py has no tests\n"))

    def test_a_partly_skipped_class_does_not_show_as_passed(self):
        self.assertEqual(self.runner("run", "test_sample.py", "AnyName", "notes/a").returncode, 0)
        self.assertEqual(self.runner("run", "test_sample.py", "Partly", "notes/b").returncode, 77)
        self.assertRegex(
            self.runner("report", "notes").stdout, "^b: partly skipped, 1 of 2 tests: CUDA 0.1"
        )

    def test_in_ci_a_missing_toolkit_fails(self):
        run = self.runner("run", "test_sample.py", "Partly", "n", FDTDK_TEST_REQUIRE_ALL="1")
        self.assertEqual(run.returncode, 1)
        self.assertIn("AssertionError: CUDA 0.1 is not in", run.stderr)
