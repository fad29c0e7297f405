"""Scenes, monitors and arrays of fdtdkernels.fdtd."""

from __future__ import annotations

import copy
import pickle
import re
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pytest

from fdtdkernels import Device, Error, InvalidArgument, InvalidType, fdtd

PULSE = fdtd.gaussian_pulse(0.08, 8)


def dipole(device: Any = "cpu", cells: tuple[int, ...] = (40, 30)) -> fdtd.Simulation:
    simulation = fdtd.Simulation(fdtd.Grid(cells, boundary=fdtd.PML(5)), device=device)
    simulation.add_source("ez", tuple(n // 2 for n in cells), PULSE)
    return simulation


def test_a_slab_transmits_as_airy_says(device: Device) -> None:
    frequencies = np.linspace(0.5, 0.8, 7)
    grid = fdtd.Grid((500,), 0.01, boundary=fdtd.PML(20))
    powers = []
    for objects in ([], [fdtd.Block([2.5], [0.4], 4)]):
        simulation = fdtd.Simulation(grid, device=device)
        simulation.draw(objects)
        wave = simulation.add_plane_wave(grid.plane("x", 1), "ey", fdtd.pulse_covering(frequencies))
        ahead, behind = (simulation.add_flux(grid.plane("x", x), frequencies) for x in (4, 1.5))
        assert simulation.run_until_decayed(1e-9) is fdtd.Stop.DECAYED
        powers.append((ahead.result(), behind.result(), abs(wave.spectrum(frequencies)) ** 2))
    (_, incident, _), (through, front, launched) = powers
    expected = 1 / (1 + (0.75 * np.sin(2 * np.pi * frequencies * 0.8)) ** 2)
    np.testing.assert_allclose(through.power() / launched, expected, atol=3e-3)
    np.testing.assert_allclose(-(front - incident).power() / launched, 1 - expected, atol=3e-3)
    assert through.positions.tolist() == [[4, 0, 0]] * 2
    assert through.components.tolist() == [["ey", "hz"], ["ez", "hy"]]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(through)).power(), through.power())


def test_results_have_the_axes_of_their_region(device: Device) -> None:
    grid = fdtd.Grid((14, 12, 10), (0.5, 1, np.linspace(1, 2, 10)), boundary="pec")
    simulation = fdtd.Simulation(grid, device=device)
    simulation.add_source("Ez", (7, 6, 4), PULSE)
    region = np.s_[2:-3, 5, :4]
    probe = simulation.add_probe("hx", (3, 5, 2))
    snapshots = simulation.add_snapshots("hx", region, every=10, kept_in="device")
    dft = simulation.add_dft("hx", region, [0.08, 0.05])
    energy = simulation.add_energy(every=50)
    assert simulation.run(100) is fdtd.Stop.FINISHED

    frames, series, transform = snapshots.result(), probe.result(), dft.result()
    assert frames.values.shape == (10, 9, 4) and frames.values.any()
    np.testing.assert_array_equal(frames.values[-1], simulation.field("hx")[region])
    np.testing.assert_array_equal(frames.values[:, 1, 2], series.values[9::10])
    x, z = transform.coordinates
    assert (x[1], 5.5, z[2]) == pytest.approx(grid.position("hx", (3, 5, 2)))
    phases = np.exp(2j * np.pi * np.outer(transform.frequencies, series.times))
    expected = phases @ series.values * simulation.time_step
    np.testing.assert_allclose(transform.values[:, 1, 2], expected, rtol=1e-3)
    assert energy.result().values[-1] == simulation.energy() > 0
    assert simulation.field("ez", (7, 6, 4)).shape == ()
    assert simulation.field("ez", np.s_[..., 3]).shape == (14, 12)
    assert simulation.field("ez", grid.plane("y", 3)).shape == (14, 1, 10)


def test_a_grid_turns_positions_into_cells() -> None:
    grid = fdtd.Grid((40, 20), 0.1, boundary={"y": ("pmc", fdtd.Absorber(5))})
    assert (grid.shape, grid.size, grid.centre) == ((40, 20), (4, 2), (2, 1))
    assert grid.cell_at((1.04, 0.56)) == (10, 6)
    box = grid.box((1, 0.5), (2, 1.2))
    assert (box.shape, box.slices) == ((10, 7), np.s_[10:20, 5:12])
    assert grid.plane("x", 1) == fdtd.Plane("x", fdtd.Box((10, 0), (11, 20)))
    assert grid.cross_section("x", (2, 1), (0, 1)).region == fdtd.Box((20, 5), (21, 15))
    assert pickle.loads(pickle.dumps(grid)).size == grid.size
    assert fdtd.Simulation(fdtd.Grid((9, 9), boundary="pec", time_step=0.5)).steps_in(2) == 4


def test_a_stretching_or_a_mask_of_ones_own_absorbs(device: Device) -> None:
    depth = np.clip(abs(np.arange(400) / 2 - 100) - 60, 0, None).reshape(200, 2) / 40
    stretching = np.stack(np.broadcast_arrays(1, 0.5 * depth**3, 0), axis=-1)
    mask = np.tile(0.5 * depth[:, 0] ** 2, (3, 1))
    layers: list[Any] = [{}, {"stretching": {"x": stretching}}, {"absorption_mask": mask}]
    energies = []
    for layer in layers:
        simulation = fdtd.Simulation(fdtd.Grid((200,), boundary="pec", **layer), device=device)
        simulation.add_source("ez", 100, fdtd.gaussian_pulse(0.08, 10))
        simulation.run(simulation.steps_in(270))
        energies.append(simulation.energy())
    assert max(energies[1:]) < 1e-3 * energies[0]


def test_every_shape_is_drawn_where_it_is_given() -> None:
    simulation = fdtd.Simulation(fdtd.Grid((40, 30, 20), boundary="pec"), device="cpu")
    corners = np.array([[20.0, 2], [38, 2], [38, 12]])
    simulation.draw(
        [
            fdtd.Block((6, 6, 6), (6, 6, np.inf), fdtd.Material((2, 3, 4))),
            fdtd.Sphere((8, 20, 10), 4, 5),
            fdtd.Cylinder((30, 22, 10), 3, 6, height=12, axis="x"),
            fdtd.Prism(np.asfortranarray(corners), 7, low=4, high=9),
        ],
        background=1.5,
    )
    cells = [(6, 6, 17), (8, 20, 10), (25, 22, 10), (30, 22, 15), (35, 5, 6), (35, 5, 11)]
    found = [simulation.permittivity("ey", cell) for cell in cells]
    np.testing.assert_allclose(found, [3, 5, 6, 1.5, 7, 1.5], rtol=1e-6)


def test_arrays_give_the_materials_of_a_drawing(device: Device) -> None:
    pole = fdtd.Pole.lorentz(1, 0.1, 0.02)
    drawn, given = dipole(device), dipole(device)
    drawn.draw([fdtd.Block((12, 15), (9, 7), fdtd.Material(3, 0.1, [pole]))])
    inside = np.zeros((40, 30), bool)
    inside[8:17, 12:19] = True
    given.set_permittivity("ez", 3, np.s_[8:17, 12:19])
    given.set_conductivity("ez", 0.1 * inside)
    given.set_pole("ez", pole, inside)
    for simulation in drawn, given:
        simulation.run(120)
    np.testing.assert_allclose(given.field("ez"), drawn.field("ez"), atol=1e-6)
    assert abs(given.field("ez")).max() > 1e-2


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda a: a[::-1].copy()[::-1],
        lambda a: a.astype(">f8"),
        np.ndarray.tolist,
    ],
    ids=["fortran", "reversed", "big-endian", "list"],
)
def test_no_layout_is_misread(layout: Callable[[Any], Any]) -> None:
    values = np.random.default_rng(0).uniform(1, 4, (9, 9))
    simulation = dipole()
    simulation.set_permittivity("ex", layout(values), np.s_[10:19, 8:17])
    out = np.empty((9, 9), np.float32)
    assert simulation.permittivity("ex", np.s_[10:19, 8:17], out=out) is out
    np.testing.assert_allclose(out, values, rtol=1e-6)


def test_plane_sources_launch_one_way(device: Device) -> None:
    grid = fdtd.Grid((120, 100), 0.05)
    wave, plane = fdtd.gaussian_pulse(1, 2), grid.plane("x", 3)
    profile = np.exp(-(((np.arange(100) - 50) / 20) ** 2))
    launches: list[tuple[int, Callable[[fdtd.Simulation], object]]] = [
        (-1, lambda s: s.add_plane_source(plane, {"ez": 1j * profile}, wave, direction="backward")),
        (
            1,
            lambda s: s.add_beam(
                plane,
                wave,
                focus=(3, 2.5),
                waist=1,
                direction=(1, 0),
                polarisation=(0, 0, 1),
                frequency=1,
            ),
        ),
    ]
    for way, launch in launches:
        simulation = fdtd.Simulation(grid, device=device)
        launch(simulation)
        source = simulation.add_source("ez", (60, 50), wave, profile=0)
        ahead, behind = (simulation.add_flux(grid.plane("x", 3 + x), 1) for x in (way, -way))
        simulation.run_until_decayed()
        power = way * ahead.result().power()[0] / abs(source.spectrum(1)[0]) ** 2
        assert power == pytest.approx(np.sqrt(np.pi / 2), rel=0.06)
        assert abs(behind.result().power()[0] / ahead.result().power()[0]) < 1e-3


def test_a_checkpoint_resumes_and_a_reset_starts_again(tmp_path: Path) -> None:
    whole, resumed = dipole(), dipole()
    whole.run(50)
    whole.save_checkpoint(tmp_path / "état")
    whole.run(30)
    resumed.load_checkpoint(tmp_path / "état")
    resumed.run(30)
    np.testing.assert_array_equal(resumed.field("ez"), whole.field("ez"))
    source = resumed.add_source("ez", (9, 9), PULSE)
    resumed.reset()
    assert resumed.time == 0 and not resumed.field("ez").any()
    with pytest.raises(InvalidArgument, match="has been reset"):
        source.spectrum(0.1)


def test_a_picture_is_saved(tmp_path: Path) -> None:
    simulation = dipole()
    simulation.run(60)
    field, path = simulation.field("ez"), tmp_path / "field.png"
    fdtd.save_png(path, field, background=simulation.permittivity("ez"), pixels_per_cell=2)
    assert np.frombuffer(path.read_bytes()[16:24], ">u4").tolist() == [80, 60]


def test_a_run_that_gives_up_warns_and_one_that_diverges_raises() -> None:
    simulation = dipole()
    with pytest.warns(RuntimeWarning, match="not decayed after 100 steps"):
        assert simulation.run_until_decayed(most_steps=100) is fdtd.Stop.STEP_LIMIT
    simulation.add_source("ez", (9, 9), lambda _: 1e30, profile=1e30)
    with pytest.raises(Error, match="no longer finite") as caught:
        simulation.run(300)
    assert caught.value.cause == "diverged" and caught.value.finding.fixes


REFUSALS: dict[str, Callable[[Any], object]] = {
    "(30, 40), and must have (40, 30)\n  fix: axes are": lambda s: s.set_permittivity(
        "ez", np.ones((30, 40))
    ),
    "values has the shape (1200,)": lambda s: s.set_conductivity("ez", np.ones(1200)),
    "values is complex": lambda s: s.set_permittivity("ez", np.full((40, 30), 2 + 1j)),
    "permittivity of Ez is -1 at (3, 4, 0)": lambda s: s.set_permittivity("ez", -1, (3, 4)),
    "component is 'e_z', and must be one of 'ex'": lambda s: s.field("e_z"),
    "region runs from cell 0 to 41 along x": lambda s: s.field("ez", np.s_[:41, :]),
    "region[1] has the step 2": lambda s: s.field("ez", np.s_[:, ::2]),
    "region[0] is 2.0, and must count cells": lambda s: s.add_source("ez", (2.0, 1.5), PULSE),
    "region is (1, 2, 3), and the grid has 2 axes": lambda s: s.add_dft("ez", (1, 2, 3), 0.1),
    "could mean a plane or a thin box": lambda s: s.add_flux(np.s_[20, :], 0.1),
    "frequencies has the shape (1, 1)": lambda s: s.add_dft("ez", None, [[0.1]]),
    "plane is 3, and must be a Plane": lambda s: s.add_plane_wave(3, "ez", PULSE),
    "waveform is [1, 2], and must be a function": lambda s: s.add_source("ez", (9, 9), [1, 2]),
    "objects[0].centre is (5,), and the grid has 2": lambda s: s.draw([fdtd.Sphere((5,), 1, 2)]),
    "objects[0].vertices has the shape (2, 3)": lambda s: s.draw([fdtd.Prism(np.ones((2, 3)), 2)]),
    "objects is Sphere(": lambda s: s.draw(fdtd.Sphere((5, 5), 1, 2)),
    "background is a str": lambda s: s.draw([], "glass"),
    "steps is 2.5, and must be a whole number": lambda s: s.run(2.5),
    "progress is True, and must be a function": lambda s: s.run(2, progress=True),
    "out holds float64": lambda s: s.field("ez", out=np.empty((40, 30))),
    "path is 3, and must be a path": lambda s: s.save_checkpoint(3),
    "has taken no sample yet": lambda s: s.add_probe("ez", (9, 9)).result(),
    "spacing has 3 entries": lambda _: fdtd.Grid((3, 3), [1, 1, 1]),
    "boundary names z, and the grid has 2 axes": lambda _: fdtd.Grid((3, 3), boundary={"z": "pec"}),
    "take 10 and 10 of the 20 cells": lambda _: fdtd.Simulation(fdtd.Grid((20, 50))),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_input_is_refused_by_name(message: str) -> None:
    with pytest.raises(InvalidArgument, match=re.escape(message)):
        REFUSALS[message](dipole())


def test_gpu_arrays_go_in_and_come_out(gpu: Device, gpu_library: Any) -> None:
    values = np.random.default_rng(1).uniform(1, 3, (12, 12)).astype(np.float32)
    region, on_gpu = np.s_[8:20, 8:20], gpu_library.put(values.T.copy()).T
    results = []
    for given, like, get in (values, None, np.asarray), (on_gpu, on_gpu, gpu_library.get):
        simulation = dipole(gpu)
        simulation.set_permittivity("ez", given, region)
        dft = simulation.add_dft("ez", region, [0.08])
        snapshots = simulation.add_snapshots("ez", region, every=20, kept_in="device")
        simulation.run(100)
        arrays = [dft.result(like=like).values, snapshots.result(like=like).values]
        arrays += [simulation.field("hx", like=like), simulation.permittivity("ez", like=like)]
        results.append([get(array) for array in arrays])
    for on_host, from_gpu in zip(*results):
        np.testing.assert_array_equal(from_gpu, on_host)
    np.testing.assert_allclose(results[1][3][region], values, rtol=1e-6)
    with pytest.raises(InvalidArgument, match="values is on gpu:0, and the work is on cpu"):
        dipole().set_permittivity("ez", on_gpu, region)
    with pytest.raises(InvalidArgument, match="like is on gpu:0, and the simulation is on cpu"):
        dipole().field("ez", like=on_gpu)


@pytest.mark.parametrize("component", ["ex", "ey", "ez"])
def test_a_permittivity_that_was_read_can_be_set(device, component):
    first, second = (fdtd.Simulation(fdtd.Grid((40, 30), 0.05), device=device) for _ in range(2))
    first.draw([fdtd.Cylinder((1, 0.7), 0.3, 4)], 2)
    values = first.permittivity(component)
    assert values.min() == 0
    second.set_permittivity(component, values)
    np.testing.assert_allclose(second.permittivity(component), values, rtol=1e-6)
    values[20, 15] = 0
    with pytest.raises(InvalidArgument, match=r"is 0 at \(20, 15, 0\), and must be finite"):
        second.set_permittivity(component, values)


@pytest.mark.parametrize(
    "give",
    [
        lambda s: s.draw([], 2 + 0.1j),
        lambda s: s.draw([fdtd.Sphere((1, 1), 0.3, fdtd.Material((2, 2, 2 + 0.1j)))]),
        lambda s: s.set_permittivity("ez", np.full((40, 30), 2 + 0.1j)),
    ],
)
def test_a_complex_permittivity_is_refused_with_advice(give):
    with pytest.raises(InvalidType, match=r"(?s)is complex, and a permittivity.*conductivity"):
        give(fdtd.Simulation(fdtd.Grid((40, 30), 0.05), device="cpu"))


@pytest.mark.parametrize(
    "waveform",
    [
        PULSE,
        fdtd.continuous_wave(0.1, 2),
        fdtd.pulse_covering([0.1, 0.2]),
        fdtd.sampled_waveform([0, 1, -2], 3),
        fdtd.sampled_waveform([0, 1j, -2], 3),
        fdtd.Waveform(np.sin, 4, is_complex=True),
    ],
)
def test_a_waveform_can_go_to_another_process(waveform):
    sent = pickle.loads(pickle.dumps(waveform))
    assert (sent.end, sent.is_complex) == (waveform.end, waveform.is_complex)
    np.testing.assert_array_equal(sent(np.arange(9)), waveform(np.arange(9)))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_simulation_is_not_copied(duplicate):
    with pytest.raises(InvalidType, match=r"(?s)cannot be copied or pickled.*save_checkpoint"):
        duplicate(dipole())
