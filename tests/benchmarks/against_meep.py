"""Times the CPU solver and Meep in turns, on the same scene and cores.

It needs an MPI build of Meep, such as Debian's python3-meep-openmpi with python3-mpi4py.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time

CELLS = 160


def run_meep() -> None:
    """The scene of cpu/sphere in fdtd_benchmark.cpp. Prints the cell updates a second."""
    meep = importlib.import_module("meep")
    meep.verbosity(0)
    simulation = meep.Simulation(
        cell_size=meep.Vector3(CELLS, CELLS, CELLS),
        resolution=1,
        Courant=0.55,
        boundary_layers=[meep.PML(10)],
        default_material=meep.Medium(epsilon=2),
        geometry=[meep.Sphere(40, material=meep.Medium(epsilon=4))],
        sources=[meep.Source(meep.ContinuousSource(0.025), meep.Ez, meep.Vector3())],
        eps_averaging=False,  # Its off-diagonal terms would be work that we do not do.
    )
    simulation.init_sim()

    def seconds_for(steps: int) -> float:
        start = time.perf_counter()
        for _ in range(steps):
            simulation.fields.step()
        return time.perf_counter() - start

    seconds_for(16)
    print("rate", CELLS**3 * 64 / seconds_for(64))


def output_of(command: list[str], threads: int) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    return subprocess.check_output(command, env=environment, text=True)


def our_rate(program: str, cores: int) -> float:
    command = [program, "--benchmark_filter=cpu/sphere", "--benchmark_format=json"]
    return float(json.loads(output_of(command, cores))["benchmarks"][0]["cells"])


def meep_rate(cores: int) -> float:
    command = ["mpiexec", "--use-hwthread-cpus", "-n", str(cores), sys.executable, __file__, "meep"]
    return float(output_of(command, 1).split("rate")[1].split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the compiled fdtd_benchmark")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        ours, theirs = our_rate(options.program, options.cores), meep_rate(options.cores)
        ratios.append(ours / theirs)
        print(f"Mcell/s: {ours / 1e6:.0f} in fp32, and Meep {theirs / 1e6:.0f} in fp64")
    print(f"{statistics.median(ratios):.1f} times Meep's rate, on {options.cores} cores")


if __name__ == "__main__":
    if sys.argv[1:] == ["meep"]:
        run_meep()
    else:
        main()
