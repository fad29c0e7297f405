"""Where the tests find the build and the real toolkits. CTest sets the variables."""

import os
import unittest
from pathlib import Path
from typing import NoReturn

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("FDTDK_TEST_BUILD", SOURCE_DIR / "build"))
PTXCHECK = Path(os.environ.get("FDTDK_TEST_PTXCHECK", BUILD_DIR / "tools/ptxcheck/ptxcheck"))
CMAKE = os.environ.get("FDTDK_TEST_CMAKE", "cmake")
# Holds one conda-forge environment for each toolkit, named by its version. ci/test fills it.
TOOLKITS_DIR = Path(os.environ.get("FDTDK_TEST_TOOLKITS", SOURCE_DIR / "build/deps/toolkits"))
PACKAGES_DIR = Path(os.environ.get("FDTDK_TEST_PACKAGES", SOURCE_DIR / "build/deps/packages"))
RECORDED_DIR = SOURCE_DIR / "tests/data/driver-verdicts"


def missing(reason: str) -> NoReturn:
    """Skips a test that lacks a toolkit, package or program. In CI it fails instead."""
    if "FDTDK_TEST_REQUIRE_ALL" in os.environ:
        raise AssertionError(reason)
    raise unittest.SkipTest(reason)


def toolkit(version: str) -> Path:
    """The root of a real toolkit. Skips the test where it is not installed."""
    root = TOOLKITS_DIR / version
    if not (root / "bin/nvcc").exists():
        missing(f"CUDA {version} is not in {TOOLKITS_DIR}; ci/test installs it")
    return root


def package(name: str, pattern: str = "") -> Path:
    """A real package that ci/test downloads, or the file in it that matches `pattern`."""
    folder = PACKAGES_DIR / name
    if not (folder / ".packages").exists():
        missing(f"{name} is not in {PACKAGES_DIR}; ci/test downloads it")
    return sorted(folder.glob(pattern))[0] if pattern else folder
