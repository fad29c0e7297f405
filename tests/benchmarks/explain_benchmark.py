#!/usr/bin/env python3
"""Times ptxcheck explain on large logs of several shapes, each with its one error at the end."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import time

ERROR = "\nRuntimeError: CUDA error: no kernel image is available for execution on the device\n"
TRAINING = "[rank{0}]: 2026-01-05 10:00:01,120 INFO step {0} loss 0.{0} lr 3e-4 tokens/s 41{0}\n"
BUILD = (
    "[{0}/9000] /usr/local/cuda-12.4/bin/nvcc -DNDEBUG -I/src/include -isystem /opt/lib/include -O3"
    " -gencode arch=compute_80,code=sm_80 -std=c++17 -c /src/k{0}.cu -o CMakeFiles/k{0}.cu.o\n"
)
SHAPES = {
    "training": (TRAINING, "utf-8"),
    "training, UTF-16": (TRAINING, "utf-16"),
    "nvcc command lines": (BUILD, "utf-8"),
    "progress bars": ("\r\x1b[32m 42%\x1b[0m|████      | {0}/9000 [00:41<01:02, 9.1it/s]", "utf-8"),
    "one line": ("value {0}, ", "utf-8"),
}


def measure(ptxcheck: str, line: str, encoding: str, size: int) -> tuple[float, float, float]:
    """The seconds, the processor's seconds and the peak MiB."""
    block = "".join(line.format(index) for index in range(10000)).encode(encoding)
    start = time.perf_counter()
    command = [ptxcheck, "explain", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for _ in range(size // len(block) + 1):
            process.stdin.write(block)
        # Read here, since rusage would count the pages that the child shared with this script.
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(row.split()[1]) for row in status if row.startswith("VmHWM"))
        process.stdin.write(ERROR.encode(encoding))
        process.stdin.close()
        findings = json.load(process.stdout)["findings"]
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if [finding["cause"] for finding in findings] != ["no-kernel-image"]:
        raise SystemExit(f"the error at the end was not the one finding: {findings}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ptxcheck")
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    for name, (line, encoding) in SHAPES.items():
        seconds, busy, peak = measure(options.ptxcheck, line, encoding, options.megabytes * 10**6)
        print(f"{name:<20}{seconds:7.1f} s {busy:7.1f} s of CPU {peak:5.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
