"""Validates cmake/data against the real compilers of a lane. ci/matrix runs it, with their
folders in FDTDK_LANE_TOOLKIT, FDTDK_LANE_NVRTC and FDTDK_LANE_BUILD."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Tuple

PACKAGE = Path(__file__).resolve().parents[2] / "cmake"
sys.path.insert(0, str(PACKAGE / "scripts"))
import nvrtc  # noqa: E402

KERNEL = 'extern "C" __global__ void k(float* x) { *x = 1; }\n'
# Where a ptxas takes a target at an older ISA than the manual and later releases allow.
LENIENT = {("13.0", "88")}
# What is asked, what the table says, and what the compiler says.
Claim = Tuple[str, object, object]


def table(file: str, name: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads((PACKAGE / f"data/{file}.json").read_bytes())[name]
    return rows


def number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def stated(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.MULTILINE)
    return match.group(1) if match else None


def isa_of(release: str) -> str:
    return str(next(r["ptx_isa"] for r in table("releases", "releases") if r["cuda"] == release))


def all_isas() -> list[str]:
    return sorted({row["ptx_isa"] for row in table("releases", "releases")} - {None}, key=number)


def targets_of(release: str) -> dict[str, str]:
    """The targets that the tables give a release, each with its oldest ISA."""

    def has(row: dict[str, Any]) -> bool:
        last = row.get("last_toolkit") or release
        return number(row["first_toolkit"]) <= number(release) <= number(last)

    plain = {str(r["sm"]): r["min_isa"] for r in table("architectures", "architectures") if has(r)}
    suffixed = table("architectures", "suffixed")
    more = {r["target"]: r["min_isa"] for r in suffixed if has(r) and r["target"][:-1] in plain}
    return {**plain, **more}


def standards_of(release: str) -> Iterator[tuple[int, bool]]:
    for row in table("releases", "cxx_standards"):
        yield row["standard"], number(row["first_toolkit"]) <= number(release)


class Toolkit:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.release = str(stated(r"release (\d+\.\d+)", self.run("nvcc", "--version").stdout))

    def run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.root / "bin" / program), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def assembles(self, isa: str, target: str) -> bool:
        header = f".version {isa}\n.target sm_{target}\n.address_size 64\n"
        Path("k.ptx").write_text(header + ".visible .entry k() { ret; }\n")
        return self.run("ptxas", f"-arch=sm_{target}", "k.ptx", "-o", "k.cubin").returncode == 0

    def claims(self) -> Iterator[Claim]:
        yield from self._isa_claims()
        yield from self._target_claims()
        yield from self._host_claims()
        help_text = self.run("nvcc", "--help").stdout
        for standard, known in standards_of(self.release):
            yield f"nvcc has C++{standard}", known, f"'c++{standard}'" in help_text
        for row in table("releases", "compression"):
            known = number(row["first_toolkit"]) <= number(self.release)
            yield f"nvcc has {row['codec']}", known, "--compress-mode" in help_text
        size = next(self.root.glob("nvvm/libdevice/libdevice.*.bc")).stat().st_size
        for row in table("toolkits", "libdevice_sizes"):
            if self.release in row["toolkits"]:
                yield "libdevice's size", row["bytes"], size
        runtime = next(self.root.glob("targets/*/lib/libcudart_static.a")).read_bytes()
        for row in table("releases", "runtime_markers"):
            known = number(row["cuda"]) <= number(self.release)
            yield f"the runtime has {row['text']}", known, row["text"].encode() in runtime

    def _isa_claims(self) -> Iterator[Claim]:
        isa = isa_of(self.release)
        cache = Path(os.environ["FDTDK_LANE_BUILD"], "CMakeCache.txt").read_text()
        host = "-ccbin=" + str(stated(r"^CMAKE_CUDA_HOST_COMPILER:\w+=(.*)$", cache))
        ptx = self.run("nvcc", host, "-ptx", "-arch=sm_80", "k.cu", "-o", "/dev/stdout")
        yield "nvcc's PTX ISA", isa, stated(r"^\.version (\S+)", ptx.stdout) or ptx.stderr
        for other in all_isas():
            if number(other) >= (7, 0):
                accepted = number(other) <= number(isa)
                yield f"ptxas takes ISA {other}", accepted, self.assembles(other, "80")

    def _target_claims(self) -> Iterator[Claim]:
        targets = targets_of(self.release)
        listed = re.findall(r"sm_(\d+)", self.run("nvcc", "--list-gpu-code").stdout)
        listed += re.findall(r"'sm_(\d+[af])'", self.run("nvcc", "--help").stdout)
        yield "nvcc's targets", sorted(targets), sorted(set(listed))
        isas = all_isas()
        for target, oldest in targets.items():
            yield f"ptxas takes sm_{target} at ISA {oldest}", True, self.assembles(oldest, target)
            before = isas[isas.index(oldest) - 1]
            lenient = (self.release, target) in LENIENT
            yield (
                f"ptxas takes sm_{target} at ISA {before}",
                lenient,
                self.assembles(before, target),
            )

    def _host_claims(self) -> Iterator[Claim]:
        header = next(self.root.glob("targets/*/include/crt/host_config.h")).read_text()
        row = next(r for r in table("compilers", "host_compilers") if r["toolkit"] == self.release)
        yield "the newest GCC", row["gcc"], int(stated(r"__GNUC__ > (\d+)", header) or 0)
        refused = int(stated(r"__clang_major__ >= (\d+)", header) or 0)
        yield "the newest Clang", row["clang"], refused - 1


def nvrtc_claims(root: Path) -> Iterator[Claim]:
    library = str(next(root.glob("lib/libnvrtc.so.*")))

    def ptx(*options: str) -> str:
        try:
            return nvrtc.compile_to_ptx(library, ".", "k.cu", options).decode()
        except nvrtc.NvrtcError:
            return ""

    release = str(stated(r"release (\d+\.\d+)", ptx()))
    yield "NVRTC's PTX ISA", isa_of(release), stated(r"^\.version (\S+)", ptx())
    for row in table("architectures", "architectures"):
        target = str(row["sm"])
        if not row.get("tegra"):  # Early NVRTC has no Jetson targets, so the cache avoids them.
            compiles = bool(ptx(f"-arch=compute_{target}"))
            yield f"NVRTC has compute_{target}", target in targets_of(release), compiles
    for standard, known in standards_of(release):
        yield f"NVRTC has C++{standard}", known, bool(ptx(f"-std=c++{standard}"))


def main() -> int:
    claims: list[Claim] = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("k.cu").write_text(KERNEL)
        if os.environ["FDTDK_LANE_TOOLKIT"]:
            claims += Toolkit(Path(os.environ["FDTDK_LANE_TOOLKIT"])).claims()
        for root in filter(None, os.environ["FDTDK_LANE_NVRTC"].split(":")):
            claims += nvrtc_claims(Path(root))
    wrong = [claim for claim in claims if claim[1] != claim[2]]
    for subject, expected, found in wrong:
        print(f"{subject}: the table says {expected}, and the compiler {found}")
    print(f"{len(claims) - len(wrong)} of {len(claims)} facts agree.")
    return 1 if wrong or not claims else 0


if __name__ == "__main__":
    sys.exit(main())
