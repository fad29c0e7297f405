"""Runs against_scipy.py in a Python that has SciPy: run_with_scipy.py SERVER cpu|gpu"""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from support.environment import PACKAGES_DIR

SKIPPED = 77


def main(server: str, device: str) -> int:
    if subprocess.run([server, device], stdin=subprocess.DEVNULL, check=False).returncode != 0:
        return SKIPPED if device == "gpu" and "FDTDK_TEST_REQUIRE_GPU" not in os.environ else 1
    python = PACKAGES_DIR / "scipy/bin/python"
    if not python.exists():
        if not all(importlib.util.find_spec(name) for name in ("scipy", "skimage")):
            print(f"scipy is not in {PACKAGES_DIR}; ci/test downloads it")
            return SKIPPED
        python = Path(sys.executable)
    script = Path(__file__).with_name("against_scipy.py")
    return subprocess.run([python, script, server, device], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
