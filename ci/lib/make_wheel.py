"""make_wheel.py INSTALL FOLDER: lays out a self-contained ptxcheck, and has `wheel pack` pack it.

The wheel holds no Python. The interpreter that runs this needs the package `wheel`.
"""

from __future__ import annotations

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SUMMARY = "Says whether a CUDA binary will run on a GPU, driver or cluster, why not, and fixes it"
DATA = ("share/man/man1/ptxcheck.1", "share/bash-completion/completions/ptxcheck")
PLATFORMS = ("manylinux2014", "manylinux_2_17")


def lay_out(install: Path, tree: Path) -> None:
    program = install / "bin/ptxcheck"
    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    data, info = tree / f"ptxcheck-{version}.data", tree / f"ptxcheck-{version}.dist-info"
    copies = {
        data / "scripts/ptxcheck": program,
        **{data / "data" / name: install / name for name in DATA},
        info / "THIRD_PARTY_NOTICES": install / "share/doc/FdtdKernels/THIRD_PARTY_NOTICES",
    }
    for copy, source in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: ptxcheck\nVersion: {version}\nSummary: {SUMMARY}\n"
    )
    tags = "".join(f"Tag: py3-none-{name}_{platform.machine()}\n" for name in PLATFORMS)
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: FdtdKernels\nRoot-Is-Purelib: false\n{tags}"
    )


def main(install: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as tree:
        lay_out(install, Path(tree))
        subprocess.run([sys.executable, "-m", "wheel", "pack", tree, "-d", folder], check=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
