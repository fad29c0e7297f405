#!/usr/bin/env python3
"""Writes cmake/data/driver_symbols.json from the *Typedefs.h headers of the newest toolkit.

    pip install --target cuda 'cuda-toolkit[cudart]==13.5.1'
    ci/lib/driver_symbols.py cuda/nvidia/cu13/include --driver 12.9=compat/libcuda.so.1 \\
        --stub 12.4=cuda-12.4/lib/stubs/libcuda.so

Real libraries correct the headers. conda-forge has them as cuda-compat-impl and cuda-driver-dev.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Dict, Set, Tuple

DATA = Path(__file__).resolve().parents[2] / "cmake/data"
Version = Tuple[int, int]
Exports = Dict[Version, Set[str]]

# The typedefs date these from before thread block clusters: cuda.h of 11.7 declares none of them.
DECLARED_LATER = {
    "cuLaunchKernelEx": (11, 8),
    "cuLaunchKernelEx_ptsz": (11, 8),
    "cuOccupancyMaxActiveClusters": (11, 8),
    "cuOccupancyMaxPotentialClusterSize": (11, 8),
}


def spell(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def parse(text: str) -> Version:
    major, minor = text.split(".")
    return int(major), int(minor)


def from_number(number: int) -> Version:
    return number // 1000, number % 1000 // 10


def dates_in_headers(include: Path) -> dict[str, Version]:
    """A function has one typedef for each revision. libcuda exports the Nth as NAME_vN, and its
    form for the per-thread default stream with _ptsz or _ptds after that."""
    typedefs: set[tuple[str, int, str]] = set()
    for header in include.glob("cuda*Typedefs.h"):
        found = re.findall(r"\*\s*PFN_(cu\w+?)_v(\d{4,5})(_ptsz|_ptds)?\)", header.read_text())
        typedefs.update((name, int(number), suffix) for name, number, suffix in found)
    revisions = defaultdict(list)
    for name, number, suffix in typedefs:
        if not suffix:
            revisions[name].append(number)
    dates: dict[str, Version] = {}
    for name, number, suffix in sorted(typedefs):
        revision = sum(first <= number for first in revisions[name])
        symbol = name + (f"_v{revision}" if revision > 1 else "") + suffix
        dates.setdefault(symbol, from_number(number))
    return {**dates, **DECLARED_LATER}


def undated(cuda_h: str, dates: dict[str, Version]) -> list[str]:
    """The revisions that cuda.h selects by a macro, and the typedefs do not account for."""
    selected = re.findall(r"#\s*define\s+cu\w+\s+(?:__CUDA_API_PT\w\w\()?(cu\w+_v\d)\b", cuda_h)
    return sorted(set(selected) - set(dates))


def exports_of(libraries: list[str]) -> Exports:
    exports: Exports = defaultdict(set)
    for library in libraries:
        cuda, path = library.split("=", 1)
        listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
        exports[parse(cuda)].update(re.findall(r" (cu[A-Z]\w+)$", listing, re.MULTILINE))
    return exports


def corrected(symbol: str, date: Version, drivers: Exports, stubs: Exports) -> Version:
    """Any library shows that a symbol exists. Only a real driver shows that it does not."""
    seen = [cuda for group in (drivers, stubs) for cuda, names in group.items() if symbol in names]
    if not seen:
        return date
    first = min(seen)
    lacking = [cuda for cuda in drivers if date <= cuda < first]
    if not lacking:
        return min(date, first)
    releases = json.loads((DATA / "releases.json").read_bytes())["releases"]
    return min(cuda for cuda in (parse(row["cuda"]) for row in releases) if cuda > max(lacking))


def table(dates: dict[str, Version], sources: list[str]) -> str:
    rows = [
        {"cuda": spell(cuda), "names": sorted(name for name in dates if dates[name] == cuda)}
        for cuda in sorted(set(dates.values()))
    ]

    def lines(items: Sequence[object]) -> str:
        return ",\n".join(f"    {json.dumps(item)}" for item in items)

    return (
        f'{{\n  "schema": 1,\n  "sources": [\n{lines(sources)}\n  ],\n'
        f'  "symbols": [\n{lines(rows)}\n  ]\n}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("include", type=Path)
    parser.add_argument("--driver", action="append", default=[], metavar="CUDA=LIBCUDA")
    parser.add_argument("--stub", action="append", default=[], metavar="CUDA=LIBCUDA")
    options = parser.parse_args()

    cuda_h = (options.include / "cuda.h").read_text()
    toolkit = from_number(int(re.findall(r"#define CUDA_VERSION (\d+)", cuda_h)[0]))
    dates = dates_in_headers(options.include)
    missing = undated(cuda_h, dates)
    if missing:
        raise SystemExit(f"cuda.h selects symbols that have no typedef: {', '.join(missing)}")
    drivers, stubs = exports_of(options.driver), exports_of(options.stub)
    for symbol, date in sorted(dates.items()):
        dates[symbol] = corrected(symbol, date, drivers, stubs)
        if dates[symbol] != date:
            print(f"{symbol}: CUDA {spell(dates[symbol])}, where the headers say {spell(date)}")

    sources = [f"written by ci/lib/driver_symbols.py from the headers of CUDA {spell(toolkit)}"]
    for kind, group in (("drivers", drivers), ("stubs", stubs)):
        if group:
            releases = ", ".join(map(spell, sorted(group)))
            sources.append(f"validated against the exports of the {kind} for CUDA {releases}")
    (DATA / "driver_symbols.json").write_text(table(dates, sources))


if __name__ == "__main__":
    main()
