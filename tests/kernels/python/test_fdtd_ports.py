"""Modes, S-parameters and their gradient."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from fdtdkernels import Device, InvalidArgument, fdtd

WAVELENGTHS = np.linspace(1.5, 1.6, 3)
CORE, CLADDING = 2.85**2, 1.444**2
REGION = np.s_[32:48, 28:52]


def splitter(device: Any = "cpu", polarisation: Any = "ez") -> fdtd.Simulation:
    """One guide comes from the left, and two leave to the right."""
    grid = fdtd.Grid((80, 80), 0.05)
    simulation = fdtd.Simulation(grid, device=device)
    places = {"o1": (0.8, 2), "o2": (3.2, 1.3), "o3": (3.2, 2.7)}
    guides = [fdtd.Block((0 if x < 2 else 4, y), (3.6, 0.4), CORE) for x, y in places.values()]
    simulation.draw([*guides, fdtd.Block((2, 2), (0.8, 1.8), CORE)], CLADDING)
    for name, place in places.items():
        plane = grid.cross_section("x", place, (0, 1.5))
        simulation.add_port(name, plane, 1 / WAVELENGTHS, polarisation=polarisation)
    return simulation


def permittivity(*shape: int) -> Any:
    return np.random.default_rng(2).uniform(4, 7, (*shape, 16, 24)).astype(np.float32)


def loss(s: Any) -> Any:
    """Of magnitudes and phases, and another at each wavelength."""
    upper, lower, back = s["o3@0,o1@0"], s["o1@0,o2@0"], s["o1@0,o1@0"]
    return (
        abs(upper[0]) ** 2
        - 2 * abs(lower[2]) ** 2
        + (upper * lower.conj()).imag.sum()
        + back[1].real
    )


def weights_of_loss(s: Any) -> dict[str, Any]:
    upper, lower = s["o3@0,o1@0"], s["o1@0,o2@0"]
    return {
        "o3@0,o1@0": 2 * upper.conj() * [1, 0, 0] - 1j * lower.conj(),
        "o1@0,o2@0": -4 * lower.conj() * [0, 0, 1] + 1j * upper.conj(),
        "o1@0,o1@0": [0, 1, 0],
    }


def test_a_straight_guide_has_its_mode_and_transmits_it(device: Device) -> None:
    grid = fdtd.Grid((100, 100), 0.025)
    simulation = fdtd.Simulation(grid, device=device)
    simulation.draw([fdtd.Block(grid.centre, (np.inf, 0.5), CORE)], CLADDING)
    (mode,) = simulation.modes(grid.plane("x", 1), 1 / 1.55, polarisation="ez")
    assert mode.effective_index == pytest.approx(2.6314740, abs=3e-3)
    assert mode.is_guided and mode.fields["ez"].shape == mode.plane.region.shape == (1, 80)
    first, second = (
        simulation.add_port(name, grid.plane("x", x), 1 / WAVELENGTHS)
        for name, x in {"o1": 0.75, "o2": 1.75}.items()
    )
    ended: list[str] = []
    s = simulation.s_parameters("o1", after_run=ended.append)
    assert ended == ["o1@0"]
    assert set(s) == {"o1@0,o1@0", "o2@0,o1@0", "o1@0,o2@0", "wavelengths"}
    np.testing.assert_allclose(s["wavelengths"], WAVELENGTHS)
    delay = np.exp(2j * np.pi * first.modes(1 / 1.55)[0].grid_index / 1.55)
    assert s["o2@0,o1@0"][1] == pytest.approx(delay, abs=2e-3)

    simulation.reset()
    source = simulation.add_port_source(second)
    simulation.run_until_decayed(1e-9)
    launched = source.spectrum(1 / WAVELENGTHS)
    np.testing.assert_allclose(second.result().incoming[:, 0], launched, rtol=2e-3)
    np.testing.assert_allclose(first.result().outgoing[:, 0], launched * s["o1@0,o2@0"], rtol=2e-3)


def test_a_whole_matrix_is_saved_as_touchstone(tmp_path: Path) -> None:
    s: Any = {"a,a": [0.1], "b,a": [0.2j], "a,b": [0.3], "wavelengths": [1.5]}
    with pytest.raises(InvalidArgument, match="s lacks 'b,b'"):
        fdtd.save_touchstone(tmp_path / "two.s2p", s, 1e-6)
    fdtd.save_touchstone(tmp_path / "two.s2p", {**s, "b,b": [0.4]}, 1e-6)
    row = np.loadtxt(tmp_path / "two.s2p", comments=["!", "#"])
    assert row == pytest.approx([299792458 / 1.5e-6, 0.1, 0, 0, -0.2, 0.3, 0, 0.4, 0])


@pytest.mark.parametrize(("polarisation", "components"), [("ez", ()), ("ey", (3,))])
def test_one_more_run_gives_the_gradient(
    device: Device, polarisation: str, components: Any
) -> None:
    totals = []
    design = splitter(device, polarisation).design(
        REGION, "o1", progress=lambda _, total: totals.append(total)
    )
    values = permittivity(*components)
    given = values.copy()
    point = design.linearise(given)
    given[...] = 1
    change = 0.05 * np.random.default_rng(3).uniform(-0.5, 1, values.shape)
    expected = (loss(design(values + change)) - loss(design(values - change))) / 2
    gradient = point.gradient(weights_of_loss(point.s))
    assert (gradient * change).sum() == pytest.approx(expected, rel=0.01)
    assert set(totals) == {1000}


def test_jax_differentiates_it(device: Device) -> None:
    jax = pytest.importorskip("jax")
    design = splitter(device).design(REGION, "o1")
    first, second = permittivity(2)
    points = [design.linearise(values) for values in (first, second)]
    expected = [point.gradient(weights_of_loss(point.s)) for point in points]

    def both(values: Any) -> Any:
        return loss(design(values[0])) + 3 * loss(design(values[1]))

    value, gradient = jax.jit(jax.value_and_grad(both))(np.stack([first, second]))
    assert value == pytest.approx(loss(points[0].s) + 3 * loss(points[1].s), abs=1e-5)
    tolerance = 1e-3 * abs(expected[0]).max()
    np.testing.assert_allclose(gradient, [expected[0], 3 * expected[1]], atol=3 * tolerance)
    eager = jax.grad(lambda values: loss(design(values)))(jax.numpy.asarray(first))
    np.testing.assert_allclose(eager, expected[0], atol=tolerance)


def test_a_design_takes_gpu_arrays(gpu: Device, gpu_library: Any) -> None:
    design = splitter(gpu).design(REGION, "o1")
    points = [design.linearise(put(permittivity())) for put in (np.asarray, gpu_library.put)]
    on_host, on_gpu = (point.gradient({"o2@0,o1@0": 1}) for point in points)
    assert on_host.any()
    np.testing.assert_array_equal(gpu_library.get(on_gpu), on_host)


def test_what_cannot_be_differentiated_is_refused() -> None:
    simulation = splitter()
    design = simulation.design(REGION, "o1", decay=1e-4)
    with pytest.raises(InvalidArgument, match=r"\(24, 16\), and must have \(16, 24\) or \(3, 16"):
        design(permittivity().T)
    with pytest.raises(InvalidArgument, match="inputs has 'o4@0', and the ports have o1@0, o2@0"):
        simulation.design(REGION, "o4")
    with pytest.raises(fdtd.Cancelled):
        simulation.s_parameters(progress=lambda *_: False)
    point = design.linearise(permittivity())
    with pytest.raises(InvalidArgument, match="weights has the key 'o2@0,o3@0'"):
        point.gradient({"o2@0,o3@0": 1})
    with pytest.raises(InvalidArgument, match=r"weights\['o2@0,o1@0'\] has the shape \(2,\)"):
        point.gradient({"o2@0,o1@0": [1, 2]})
    simulation.set_permittivity("ez", 3, (40, 60))
    with pytest.raises(InvalidArgument, match="of other materials"):
        point.gradient({"o2@0,o1@0": 1})


def layer() -> fdtd.Simulation:
    """A line between two ports, which runs in no time."""
    grid = fdtd.Grid((120,), 0.04)
    simulation = fdtd.Simulation(grid, device="cpu")
    for name, x in {"o1": 0.8, "o2": 4}.items():
        simulation.add_port(name, grid.plane("x", x), 1 / 1.55, polarisation="ez")
    return simulation


def passed(s: Any) -> Any:
    return abs(s["o2@0,o1@0"][0]) ** 2


LEFT, RIGHT, SLAB = np.s_[40:45], np.s_[70:75], np.full(5, 3, np.float32)
CHANGES = {
    "draw": lambda s: s.draw([fdtd.Block((3,), (0.2,), 4)]),
    "permittivity": lambda s: s.set_permittivity("ez", 4, RIGHT),
    "conductivity": lambda s: s.set_conductivity("ez", np.arange(120) == 70),
    "pole": lambda s: s.set_pole("ez", fdtd.Pole.lorentz(1, 2, 0.1), np.arange(120) == 70),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("later_calls", [0, 4])
def test_jax_gives_no_gradient_of_another_scene(change: str, later_calls: int) -> None:
    jax = pytest.importorskip("jax")
    simulation = layer()
    design = simulation.design(LEFT, "o1")

    def total(values: Any, changes: bool) -> Any:
        first = passed(design(values))
        if changes:
            CHANGES[change](simulation)
        return first + sum(passed(design(values)) for _ in range(later_calls))

    point = design.linearise(SLAB)
    expected = point.gradient({"o2@0,o1@0": 2 * point.s["o2@0,o1@0"].conj()})
    gradient = jax.grad(total)(jax.numpy.asarray(SLAB), False)
    np.testing.assert_allclose(gradient, (1 + later_calls) * expected, rtol=1e-3)
    with pytest.raises(InvalidArgument, match="of other materials"):
        jax.grad(total)(jax.numpy.asarray(SLAB), True)


@pytest.mark.parametrize("change", CHANGES)
def test_materials_do_not_change_under_jit(change: str) -> None:
    jax = pytest.importorskip("jax")
    simulation = layer()
    design = simulation.design(LEFT, "o1")

    def changed(values: Any) -> Any:
        CHANGES[change](simulation)
        return passed(design(values))

    def of_its_own(values: Any, changes_again: bool = False) -> Any:
        own = layer()
        CHANGES[change](own)
        power = passed(own.design(LEFT, "o1")(values))
        if changes_again:
            own.draw([])
        return power

    for refused in changed, lambda values: of_its_own(values, True):
        with pytest.raises(InvalidArgument, match="cannot change while JAX traces"):
            jax.jit(refused)(SLAB)
    value, _ = jax.value_and_grad(changed)(jax.numpy.asarray(SLAB))
    assert jax.jit(of_its_own)(SLAB) == pytest.approx(float(value), abs=1e-5)


def test_no_call_overtakes_a_jitted_design(device: Device) -> None:
    jax = pytest.importorskip("jax")
    simulation = layer()
    design = simulation.design(LEFT, "o1")
    expected = passed(design(SLAB))

    @jax.jit
    def slowly(values: Any) -> Any:
        """JAX returns before this is done, so the design's input is not there yet."""
        matrix = jax.numpy.full((1024, 1024), values.mean())
        rounds = 4000 if device.is_gpu else 20
        matrix = jax.lax.fori_loop(0, rounds, lambda _, m: jax.numpy.tanh(m @ m), matrix)
        return values * matrix[0, 0]

    measure = jax.jit(lambda values: passed(design(values)))
    given = jax.device_put(SLAB, jax.devices("gpu" if device.is_gpu else "cpu")[0])
    measure(slowly(given)).block_until_ready()
    pending = measure(slowly(given))
    CHANGES["draw"](simulation)
    assert float(pending) == pytest.approx(expected, abs=1e-5)
    assert float(measure(given)) != pytest.approx(expected, abs=1e-3)
    measure(slowly(2 * given))
    np.testing.assert_allclose(simulation.permittivity("ez", LEFT), 2 * SLAB, rtol=1e-6)


def test_a_jitted_function_may_fail_and_may_read_the_simulation() -> None:
    jax = pytest.importorskip("jax")
    simulation = layer()
    design = simulation.design(LEFT, "o1")
    seen = []

    @jax.jit
    def measure(values: Any) -> Any:
        power = passed(design(values))
        jax.debug.callback(lambda _: seen.append(simulation.permittivity("ez", LEFT)), power)
        return power

    with pytest.raises(Exception, match="the permittivity of Ex is -3"):
        measure(-SLAB).block_until_ready()
    simulation.draw([])
    jax.grad(jax.checkpoint(measure))(SLAB).block_until_ready()
    jax.effects_barrier()
    np.testing.assert_allclose(seen[-1], SLAB, rtol=1e-6)


def test_a_design_does_not_see_what_another_has_left() -> None:
    simulation = layer()
    left, right = simulation.design(LEFT, "o1"), simulation.design(RIGHT, "o1")
    alone = passed(right(SLAB))
    assert passed(simulation.design(RIGHT)(SLAB)) == pytest.approx(alone, abs=1e-3)
    for component in "ex", "ey", "ez":
        with pytest.raises(InvalidArgument, match=r"another design .* from cell \(70, 0, 0\) to"):
            left(SLAB)
        simulation.set_permittivity(component, 1, RIGHT)
    assert passed(left(SLAB)) == passed(layer().design(LEFT, "o1")(SLAB))
    simulation.design(np.s_[40:75], "o1")(np.full(35, 2))
    with pytest.raises(InvalidArgument, match="another design has left its permittivity"):
        right(SLAB)
    simulation.draw([])
    assert passed(right(SLAB)) == alone


@pytest.mark.parametrize("ending", [None, fdtd.Cancelled, ZeroDivisionError])
def test_a_gradient_leaves_no_adjoint_fields_in_the_monitors(ending: Any) -> None:
    simulation = layer()
    monitors = [
        simulation.add_dft("ez", None, 1 / 1.55),
        simulation.add_probe("ez", (60,)),
        simulation.add_flux(simulation.grid.plane("x", 3), 1 / 1.55),
        simulation.add_energy(every=10),
        simulation.add_port("o3", simulation.grid.plane("x", 3.6), 1 / 1.55, polarisation="ey"),
    ]
    endings = [None]

    def progress(*_: int) -> bool:
        if endings[-1] is ZeroDivisionError:
            raise ZeroDivisionError("from progress")
        return endings[-1] is None

    point = simulation.design(LEFT, "o1", progress=progress).linearise(SLAB)
    assert monitors[0].result().values.any()
    endings.append(ending)
    with pytest.raises(ending) if ending else contextlib.nullcontext():
        assert point.gradient({"o2@0,o1@0": 1}).any()
    for monitor in monitors:
        with pytest.raises(InvalidArgument, match=r"(?s)no sample.*before reset\(\) or a gradient"):
            monitor.result()
