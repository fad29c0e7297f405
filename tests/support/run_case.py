"""Connects unittest to CTest.

run_case.py list FILE...            prints "FILE CLASS" for each class that has tests
run_case.py run FILE CLASS NOTE     runs one, and writes what it skipped to the file NOTE
run_case.py report FOLDER           prints the notes in a folder, and removes them

A class exits 77, which CTest shows as skipped, unless every one of its tests ran.
"""

from __future__ import annotations

import importlib
import sys
import unittest
from pathlib import Path

SKIPPED = 77


def load_classes(path: Path) -> dict[str, unittest.TestSuite]:
    sys.path[:0] = [str(path.parent), str(Path(__file__).resolve().parents[1])]
    module = importlib.import_module(path.stem)
    classes: dict[str, unittest.TestSuite] = {}
    for suite in unittest.defaultTestLoader.loadTestsFromModule(module):
        assert isinstance(suite, unittest.TestSuite)
        for test in suite:
            # A class that is imported runs with the file that defines it.
            if type(test).__module__ == module.__name__:
                classes[type(test).__name__] = suite
    return classes


def list_classes(paths: list[Path]) -> int:
    for path in paths:
        classes = load_classes(path)
        if not classes:
            sys.exit(f"{path} has no tests")
        for name in classes:
            print(path.name, name)
    return 0


def run_class(path: Path, name: str, note: Path) -> int:
    suite = load_classes(path)[name]
    count = suite.countTestCases()
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    if not result.wasSuccessful():
        return 1
    if not result.skipped:
        return 0
    # A skipped subtest belongs to its test.
    skipped = len({getattr(test, "test_case", test).id() for test, _ in result.skipped})
    whole = result.testsRun == 0 or skipped >= count
    share = "skipped" if whole else f"partly skipped, {skipped} of {count} tests"
    reasons = "; ".join(sorted({reason for _, reason in result.skipped}))
    note.parent.mkdir(exist_ok=True)
    note.write_text(f"{note.name}: {share}: {reasons}", encoding="utf-8")
    return SKIPPED


def report(folder: Path) -> int:
    for note in sorted(folder.glob("*")):
        print(note.read_text(encoding="utf-8"))
        note.unlink()
    return 0


def main(command: str, *arguments: str) -> int:
    if command == "list":
        return list_classes([Path(argument) for argument in arguments])
    if command == "run":
        return run_class(Path(arguments[0]), arguments[1], Path(arguments[2]))
    return report(Path(arguments[0]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
