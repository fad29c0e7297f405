"""What the tests of `ptxcheck fix` share."""

from __future__ import annotations

import base64
import hashlib
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support.environment import SOURCE_DIR, missing, package, toolkit
from support.ptxcheck_case import PtxcheckCase, recorded

SAMPLES = SOURCE_DIR / "tests/data/fix"
TOO_NEW = "cuda13.2-compute_80.fatbin"
TOO_NEW_PTX = "cuda13.2-compute_75.ptx"
WHEEL = "demo-1.0-py3-none-any.whl"


def using(*versions: str) -> list[str]:
    return [f"--toolkit={toolkit(version)}" for version in versions]


def using_cuda_11() -> str:
    """NVIDIA's wheel, laid out as `pip install --target` leaves it."""
    return f"--toolkit={package('nvcc-11.8')}"


def actions(report: Mapping[str, Any]) -> list[str]:
    return [step["action"] for change in report["changes"] for step in change["steps"]]


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}"


class FixCase(PtxcheckCase):
    def sample(self, name: str, as_name: str = "") -> Path:
        return self.write(as_name or name, recorded(name))

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def require(self, *programs: str) -> None:
        for program in programs:
            if shutil.which(program) is None:
                missing(f"{program} is not installed")

    def wheel(self, files: Mapping[str, bytes], name: str = WHEEL) -> str:
        info = "demo-1.0.dist-info"
        files = {
            **files,
            f"{info}/METADATA": b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
            f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        lines = [record_line(f'"{n}"' if "," in n else n, content) for n, content in files.items()]
        record = "\r\n".join([*lines, f"{info}/RECORD,,", ""]).encode()
        (self.folder / name).parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.folder / name, "w") as wheel:
            for member, content in {**files, f"{info}/RECORD": record}.items():
                entry = zipfile.ZipInfo(member, (2020, 2, 2, 2, 2, 2))
                entry.external_attr = (0o100755 if member.endswith(".so") else 0o100644) << 16
                wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return name

    def fix(self, status: int, *arguments: object) -> Any:
        run = self.ptxcheck("fix", "--json", *arguments)
        self.assertEqual(run.status, status, run.stdout[-3000:] + run.stderr)
        self.assertEqual(run.json["schema"], 1)
        return run.json

    def assert_refused(self, cause: str, phrase: str, *arguments: object) -> Any:
        """Returns the finding."""
        report = self.fix(1, *arguments, "-o", "refused")
        self.assertEqual((report["output"], report["changes"]), (None, []))
        self.assertFalse((self.folder / "refused").exists())
        finding = report["results"][0]["findings"][0]
        self.assertEqual(finding["cause"], cause, finding)
        self.assertIn(phrase, finding["message"])
        return finding

    def images(self, path: object) -> list[str]:
        """Such as "compute_80 9.2 zstd", for each image of a module with kernels."""
        return [
            " ".join(filter(None, [image["arch"], image["ptx_isa"], image["compression"]]))
            for module in self.inspect(path)[0]["modules"]
            if module["has_kernels"]
            for image in module["images"]
        ]
