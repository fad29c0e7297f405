"""A mock libcuda, for the GPUs and drivers that no test machine has."""

from __future__ import annotations

import os
from pathlib import Path

from support.cmake_project import require_program
from support.diagnosis_case import DiagnosisCase
from support.environment import SOURCE_DIR, toolkit


class MockCase(DiagnosisCase):
    def setUp(self) -> None:
        super().setUp()
        if os.path.exists("/sys/module/nvidia"):
            self.skipTest("this machine's own driver would show through the mock")
        # An nvcc that is first on PATH keeps this machine's own out of the findings.
        self.load(toolkit("12.4"))
        self.shell["NVCC_APPEND_FLAGS"] = "-allow-unsupported-compiler"

    def mock(
        self,
        driver: str = "550.54.15",
        cuda: int = 12040,
        gpus: str = "70",
        name: str = "Tesla V100",
    ) -> Path:
        folder = self.folder / f"driver-{driver}"
        folder.mkdir()
        source = SOURCE_DIR / "tests/data/mock_libcuda.c"
        library = folder / f"libcuda.so.{driver}"
        options = ["-shared", "-fPIC", "-w", "-Wl,-soname,libcuda.so.1"]
        self.tool(require_program("cc"), *options, source, "-o", library)
        (folder / "libcuda.so.1").symlink_to(library)
        self.jit_compiler(folder, driver)
        self.put_first(folder)
        self.shell.update(MOCK_CUDA=str(cuda), MOCK_GPUS=gpus, MOCK_NAME=name)
        return folder

    def jit_compiler(self, folder: Path, driver: str) -> None:
        file = self.write(f"{folder}/libnvidia-ptxjitcompiler.so.{driver}", b"\x7fELF\x02")
        (folder / "libnvidia-ptxjitcompiler.so.1").symlink_to(file)
