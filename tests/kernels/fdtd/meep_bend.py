"""Prints tests/data/meep-bend.tsv: the transmission of a waveguide's sharp bend, as Meep finds it.

It needs Meep, as in Debian's python3-meep. photonics_test.cpp builds the same scene.
"""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

meep: Any = importlib.import_module("meep")
FREQUENCIES = [round(0.1 + 0.005 * i, 3) for i in range(21)]


def at(x: float, y: float) -> Any:
    """Meep counts from the middle, and we from the low corner."""
    return meep.Vector3(x - 10, y - 10)


def guide(x: float, y: float, width: float, height: float) -> Any:
    size = meep.Vector3(width, height, meep.inf)
    return meep.Block(size, center=at(x, y), material=meep.Medium(epsilon=12))


def power(resolution: int, geometry: list[Any], exit_centre: Any, exit_size: Any) -> list[float]:
    pulse = meep.GaussianSource(0.15, width=5)
    simulation = meep.Simulation(
        cell_size=meep.Vector3(20, 20),
        resolution=resolution,
        boundary_layers=[meep.PML(2)],
        geometry=geometry,
        sources=[meep.Source(pulse, meep.Ez, center=at(3, 6), size=meep.Vector3(0, 1))],
    )
    flux = simulation.add_flux(FREQUENCIES, meep.FluxRegion(exit_centre, exit_size))
    simulation.run(until=700)
    return list(meep.get_fluxes(flux))


def main() -> None:
    table = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Meep talks on standard output.
    with table:
        print(f"cells a unit\tfrequency\ttransmission in Meep {meep.__version__}", file=table)
        for resolution in (10, 20):
            straight = power(resolution, [guide(10, 6, meep.inf, 1)], at(17, 6), meep.Vector3(0, 4))
            corner = [guide(6.25, 6, 14.5, 1), guide(13, 13.25, 1, 15.5)]
            bent = power(resolution, corner, at(13, 17), meep.Vector3(4, 0))
            for frequency, through, given in zip(FREQUENCIES, bent, straight):
                print(f"{resolution}\t{frequency}\t{through / given:.6f}", file=table)


if __name__ == "__main__":
    main()
