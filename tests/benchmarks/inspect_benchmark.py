#!/usr/bin/env python3
"""Times ptxcheck beside cuobjdump on one library, on copies of it, and on an environment."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """The median seconds and the peak MiB, after a run that warms the cache."""
    seconds, peak = [], 0.0
    for _ in range(runs + 1):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status != 0:
            raise SystemExit(f"{' '.join(command)} failed")
        seconds.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss / 1024)
    return statistics.median(seconds[1:]), peak


def report(name: str, seconds: float, peak: float, note: str = "") -> None:
    print(f"{name:<34}{seconds:8.3f} s {peak:7.0f} MiB  {note}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ptxcheck", "cuobjdump", "file"):
        parser.add_argument(name)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--environment", help="a folder to check against eight targets")
    options = parser.parse_args()
    check = ["check", "--gpu=H100@580"]

    baseline, peak = measure([options.cuobjdump, "-lelf", "-lptx", options.file], options.runs)
    report("cuobjdump -lelf -lptx", baseline, peak)
    for arguments in (["inspect"], ["inspect", "--json"], check):
        seconds, peak = measure([options.ptxcheck, *arguments, options.file], options.runs)
        report(" ".join(arguments), seconds, peak, f"{baseline / seconds:.0f} times faster")

    if options.environment:
        gpus = [
            "V100@535",
            "T4@570",
            "A100@535",
            "A40@550",
            "L40S@550",
            "H100@580",
            "B200@580",
            "RTX 5090@580",
        ]
        command = [
            options.ptxcheck,
            "check",
            options.environment,
            *(f"--gpu={gpu}" for gpu in gpus),
        ]
        report("check, the environment", *measure(command, options.runs))

    with tempfile.TemporaryDirectory() as folder:
        for copies in range(1, 11):
            shutil.copyfile(options.file, Path(folder, str(copies)))
            for jobs in {1: [1], 10: [1, 2]}.get(copies, []):
                os.sync()
                command = [options.ptxcheck, *check, f"--jobs={jobs}", folder]
                report(
                    f"check, {copies} x the file, --jobs {jobs}", *measure(command, options.runs)
                )


if __name__ == "__main__":
    main()
