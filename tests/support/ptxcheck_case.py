"""Runs ptxcheck as a user would, on files that a test makes with real tools."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.environment import PTXCHECK, RECORDED_DIR, toolkit

H100 = "--gpu=H100@580.178.04"
SM_90 = "cuda12.0-sm_90.fatbin"
SM_80 = "cuda12.0-sm_80.fatbin"


def recorded(name: str) -> bytes:
    return (RECORDED_DIR / "images" / name).read_bytes()


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def brief(result: Mapping[str, Any]) -> str:
    """Such as "fails 222 ptx-too-new": the verdict, any code but 0, and the first cause."""
    causes = [finding["cause"] for finding in result["findings"]]
    return " ".join(
        str(word) for word in [result["verdict"], result["cuda_error"], *causes[:1]] if word
    )


class PtxcheckCase(unittest.TestCase):
    """Each test has a folder of its own, in which every command runs."""

    maxDiff = None

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="fdtdk-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def tool(self, *command: object) -> str:
        done = subprocess.run(
            list(map(str, command)), cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def nvcc(self, version: str, *arguments: object) -> None:
        # Device code does not depend on the host compiler, which may be too new for the toolkit.
        self.tool(toolkit(version) / "bin/nvcc", "-allow-unsupported-compiler", "-w", *arguments)

    def kernel(self, name: str) -> str:
        self.write(f"{name}.cu", f"__global__ void {name}(float* x) {{ x[threadIdx.x] += 1; }}\n")
        return f"{name}.cu"

    def ptxcheck(
        self, *arguments: object, env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> Run:
        own = ("FDTDK_FLEET", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONNOUSERSITE")
        inherited = {k: v for k, v in os.environ.items() if k not in own}
        inherited["PYTHONUSERBASE"] = str(self.folder / "user-base")
        done = subprocess.run(
            [PTXCHECK, *map(str, arguments)],
            cwd=self.folder,
            env={**inherited, **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=300,
            check=False,
        )
        # Strictly, since no output may be invalid UTF-8.
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    def check(
        self, status: int, *arguments: object, env: Mapping[str, str] | None = None
    ) -> list[Any]:
        run = self.ptxcheck("check", "--json", *arguments, env=env)
        self.assertEqual(run.status, status, run.stdout[-3000:] + run.stderr)
        self.assertEqual(run.json["schema"], 1)
        return list(run.json["results"])

    def assert_verdict(self, status: int, expected: str, *arguments: object) -> Any:
        (result,) = self.check(status, *arguments)
        self.assertEqual(brief(result), expected, result)
        return result

    def assert_members(self, status: int, expected: Mapping[str, str], *arguments: object) -> None:
        """`expected` gives the verdict of each member, with " > " between nested names."""
        results = self.check(status, *arguments, H100)
        self.assertEqual(
            {" > ".join(r["members"]) or r["file"]: r["verdict"] for r in results}, expected
        )
        self.assertEqual(len(results), len(expected))

    def assert_unreadable(self, path: object, cause: str, *phrases: str) -> None:
        results = [r for r in self.check(2, path, H100) if r["verdict"] == "unreadable"]
        finding = results[0]["findings"][0]
        self.assertEqual(finding["cause"], cause, finding)
        for phrase in phrases:
            self.assertIn(phrase, " ".join([finding["message"], *finding["fixes"]]))

    def inspect(self, *arguments: object) -> list[Any]:
        run = self.ptxcheck("inspect", "--json", *arguments)
        self.assertEqual(run.status, 0, run.stdout[-3000:] + run.stderr)
        return list(run.json["files"])
