"""Maxwell's equations on a Yee grid."""

from __future__ import annotations

import enum
import reprlib
import warnings
from typing import Any, Callable, Iterable, Mapping, NoReturn, Sequence

from .._arrays import AnyArray, ArrayLike
from .._core import Device
from .._devices import DeviceLike, choose_device
from .._errors import invalid, invalid_type
from ._arguments import (
    Component,
    Direction,
    Memory,
    Method,
    PathLike,
    Vector,
    instance,
    member,
    name_of,
    numbers,
    on_host,
    optional_function,
    optional_real,
    optional_whole,
    over_cells,
    path_of,
    real,
    triple,
    whole,
)
from ._design import Design
from ._grid import Cells, Grid, Plane, Region
from ._materials import (
    MaterialLike,
    Pole,
    Shape,
    native_material,
    native_object,
    native_pole,
    require_real_permittivity,
)
from ._monitors import DftMonitor, EnergyMonitor, FluxMonitor, Recorder, Source
from ._ports import Measurement, Mode, Port, SParameters, mode_of
from ._turns import Guarded, Progress
from ._waveforms import Waveform, WaveformLike, pulse_covering


class Stop(enum.Enum):
    """Why a run returned."""

    FINISHED = 0
    CANCELLED = 1
    DECAYED = 2
    STEP_LIMIT = 3
    """`run_until_decayed` gave up, so its transforms have not converged."""


def _component(value: object, name: str = "component") -> int:
    return member(name, value, Component)


def _polarisation(value: object) -> int | None:
    return None if value is None else _component(value, "polarisation")


class Simulation:
    """It starts as vacuum with no field, on `device`, or by default on the first GPU or the CPU.

    Bad input raises InvalidArgument and changes nothing. Calls release the GIL, and those from
    several threads take turns. A `region` is a Box, a Plane, None for the whole grid, or an index
    as NumPy takes it, such as `(40, 25)` or `np.s_[10:20, :]`.
    """

    def __init__(self, grid: Grid, *, device: DeviceLike = None) -> None:
        self._grid = instance("grid", grid, Grid)
        self._guarded = Guarded(choose_device(device), grid._native)
        self._ports: list[Port] = []

    def __repr__(self) -> str:
        cells = " x ".join(map(str, self.grid.shape))
        return f"<Simulation of {cells} cells on {self.device}, after {self.steps_done} steps>"

    def __reduce__(self) -> NoReturn:
        """A shallow copy would share the fields and the materials."""
        raise invalid_type(
            "a Simulation cannot be copied or pickled",
            "build the scene again, and move its state with save_checkpoint and load_checkpoint",
        )

    @property
    def grid(self) -> Grid:
        return self._grid

    @property
    def device(self) -> Device:
        return self._guarded.device

    @property
    def method(self) -> Method:
        """The one in use: "plain" or "blocked"."""
        method: Method = name_of(self._guarded.caught_up().method(), Method)
        return method

    @property
    def time_step(self) -> float:
        """Before the first step, a default one shortens for a permittivity below 0.9075."""
        return self._guarded.caught_up().time_step()

    @property
    def steps_done(self) -> int:
        return self._guarded.caught_up().steps_done()

    @property
    def time(self) -> float:
        """That of E. H is half a step behind."""
        return self._guarded.caught_up().time()

    def steps_in(self, duration: float) -> int:
        """The number of steps that cover a time."""
        return self._guarded.caught_up().steps_in(real("duration", duration))

    # Materials

    def draw(self, objects: Iterable[Shape], background: MaterialLike = 1.0) -> None:
        """Replaces all materials, with subpixel averaging. Later objects cover earlier ones."""
        if not isinstance(objects, Iterable):
            raise invalid_type(f"objects is {reprlib.repr(objects)}, and must be a list")
        shapes = [native_object(f"objects[{i}]", o, self.grid.ndim) for i, o in enumerate(objects)]
        with self._guarded.changing_materials() as native:
            native.draw(shapes, native_material("background", background))
            self._guarded.claims.release(self._inside(None).box, range(3))

    def set_permittivity(
        self, component: Component, values: ArrayLike, region: Region = None
    ) -> None:
        """Replaces what one component of E sees, above any poles.

        `values` is a number, or an array of the region's shape. One on the GPU stays there. It may
        be 0 on the wall of a conductor, as `permittivity` gives it.
        """
        cells = self._inside(region)
        require_real_permittivity("values", values)
        array = over_cells("values", values, cells.shape, self.device, "float32")
        with self._guarded.changing_materials() as native:
            native.set_permittivity(_component(component), cells.box, array, 0, 1)
            self._guarded.claims.release(cells.box, [_component(component)])

    def set_conductivity(self, component: Component, values: ArrayLike) -> None:
        """`values` is a number, or an array of the grid's shape."""
        array = over_cells("values", values, self.grid.shape, self.device, "float32")
        with self._guarded.changing_materials() as native:
            native.set_conductivity(_component(component), array)

    def set_pole(self, component: Component, pole: Pole, values: ArrayLike) -> None:
        """The values multiply the pole's weight. Poles of another frequency or damping stay."""
        array = over_cells("values", values, self.grid.shape, self.device, "float32")
        with self._guarded.changing_materials() as native:
            native.set_pole(_component(component), native_pole("pole", pole), array)

    # Sources

    def _add(self, add: Callable[..., int], waveform: WaveformLike, *arguments: Any) -> Source:
        if not isinstance(waveform, Waveform):
            waveform = Waveform(waveform)
        with self._guarded.turn():
            # First, since Ctrl-C may arrive as soon as the source is there.
            self._guarded.waveforms.append(waveform)
            return Source(self._guarded, add(*arguments, waveform._for_source()))

    def add_source(
        self,
        component: Component,
        region: Region,
        waveform: WaveformLike,
        *,
        profile: ArrayLike | None = None,
    ) -> Source:
        """An electric or magnetic current density, waveform(t) · profile. One cell is a dipole."""
        cells = self._inside(region)
        if profile is None:
            values = on_host("profile", (), "float32")
        else:
            values = over_cells("profile", profile, cells.shape, None, "float32")
        add = self._guarded.native.add_source
        return self._add(add, waveform, _component(component), cells.box, values)

    def add_plane_wave(
        self,
        plane: Plane,
        polarisation: Component,
        waveform: WaveformLike,
        *,
        direction: Direction = "forward",
        index: float | None = None,
    ) -> Source:
        """A wave of amplitude 1 that leaves a plane at right angles. Forward is along the normal.

        By default, `index` is the medium's at the centre of the waveform's band.
        """
        return self._add(
            self._guarded.native.add_plane_wave,
            waveform,
            self.grid._native_plane(plane),
            _component(polarisation, "polarisation"),
            member("direction", direction, Direction),
            optional_real("index", index),
        )

    def add_beam(
        self,
        plane: Plane,
        waveform: WaveformLike,
        *,
        focus: Vector,
        waist: float,
        direction: Vector,
        polarisation: Vector,
        frequency: float,
        index: float | None = None,
    ) -> Source:
        """A paraxial Gaussian beam, whose amplitude is 1 at its focus.

        `waist` is the radius at which the field has fallen to 1/e there. `polarisation` is a vector
        of three along E. The focus and the direction are exact at `frequency`.
        """
        return self._add(
            self._guarded.native.add_beam,
            waveform,
            self.grid._native_plane(plane),
            triple("focus", focus, self.grid.ndim),
            real("waist", waist),
            triple("direction", direction, self.grid.ndim),
            triple("polarisation", polarisation, self.grid.ndim),
            real("frequency", frequency),
            optional_real("index", index),
        )

    def add_plane_source(
        self,
        plane: Plane,
        fields: Mapping[Component, ArrayLike],
        waveform: WaveformLike,
        *,
        direction: Direction = "forward",
        index: float | None = None,
    ) -> Source:
        """A wave of the complex `fields` within a plane, each of the shape of its region.

        Without H, it is that of a plane wave. By default, the effective `index` is worked out.
        """
        native_plane = self.grid._native_plane(plane)
        shape = self._inside(plane, "plane").shape
        if not isinstance(fields, Mapping):
            raise invalid_type(f"fields is a {type(fields).__name__}, and must be a dictionary")
        return self._add(
            self._guarded.native.add_plane_source,
            waveform,
            native_plane,
            [_component(key, "a key of fields") for key in fields],
            [over_cells(f"fields[{k!r}]", v, shape, None, "complex64") for k, v in fields.items()],
            member("direction", direction, Direction),
            optional_real("index", index),
        )

    # Monitors

    def add_probe(self, component: Component, cell: Region, *, every: int = 1) -> Recorder:
        """Records one cell after each step whose number is a multiple of `every`."""
        cells = self._inside(cell, "cell")
        if cells.axes:
            raise invalid_type(f"cell is {cell!r}, and must be one cell", "use add_snapshots")
        with self._guarded.turn() as native:
            number = native.add_probe(_component(component), cells.box[0], whole("every", every))
        return Recorder(self._guarded, number, cells)

    def add_snapshots(
        self,
        component: Component,
        region: Region = None,
        *,
        every: int,
        first_step: int | None = None,
        kept_in: Memory = "host",
    ) -> Recorder:
        """Records a region after each multiple of `every`, or from step `first_step` on.

        With `kept_in="device"`, the snapshots stay in the GPU's memory.
        """
        cells = self._inside(region)
        with self._guarded.turn() as native:
            number = native.add_snapshots(
                _component(component),
                cells.box,
                whole("every", every),
                optional_whole("first_step", first_step),
                member("kept_in", kept_in, Memory),
            )
        return Recorder(self._guarded, number, cells)

    def add_dft(
        self,
        component: Component,
        region: Region,
        frequencies: ArrayLike,
        *,
        every: int | None = None,
    ) -> DftMonitor:
        """A running Fourier transform. By default it skips the steps that the sources allow."""
        cells = self._inside(region)
        band = numbers("frequencies", frequencies), optional_whole("every", every)
        with self._guarded.turn() as native:
            number = native.add_dft(_component(component), cells.box, *band)
        return DftMonitor(self._guarded, number, cells)

    def add_flux(
        self, surface: Region, frequencies: ArrayLike, *, every: int | None = None
    ) -> FluxMonitor:
        """The power through a Plane, or out of any other region through all of its faces."""
        band = numbers("frequencies", frequencies), optional_whole("every", every)
        with self._guarded.turn() as native:
            if isinstance(surface, Plane):
                number = native.add_plane_flux(self.grid._native_plane(surface), *band)
            else:
                cells = self._inside(surface, "surface")
                if len(cells.axes) < self.grid.ndim:
                    raise invalid(
                        f"surface is {surface!r}, which could mean a plane or a thin box",
                        "give a Plane, such as grid.plane('x', position), or slices alone",
                    )
                number = native.add_box_flux(cells.box, *band)
        return FluxMonitor(self._guarded, number)

    def add_energy(self, region: Region = None, *, every: int) -> EnergyMonitor:
        """Records ½ ∫ (εE² + H²) dV, without what poles store."""
        with self._guarded.turn() as native:
            number = native.add_energy(self._inside(region).box, whole("every", every))
        return EnergyMonitor(self._guarded, number)

    # Running

    def _run(self, steps: int, ratio: float | None, progress: Progress | None) -> Stop:
        with self._guarded.turn() as native:
            return Stop(native.run(steps, ratio, optional_function("progress", progress)))

    def run(self, steps: int, *, progress: Progress | None = None) -> Stop:
        """Takes that many steps. It raises Error if the fields diverge.

        `progress(done, total)` is called a few times a second, and may read results or save a
        checkpoint. After it returns False, or after Ctrl-C, another run goes on from there.
        """
        return self._run(whole("steps", steps), None, progress)

    def run_until_decayed(
        self, ratio: float = 1e-6, most_steps: int = 1_000_000, *, progress: Progress | None = None
    ) -> Stop:
        """Runs until the sources have ended, and the energy has fallen to `ratio` of its peak.

        After `most_steps` it gives up, with Stop.STEP_LIMIT and a RuntimeWarning.
        """
        stop = self._run(whole("most_steps", most_steps), real("ratio", ratio), progress)
        if stop is Stop.STEP_LIMIT:
            message = f"the fields have not decayed after {self.steps_done} steps"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return stop

    def reset(self) -> None:
        """Goes back to time 0 with no field, and removes the sources.

        The materials stay, and so do the monitors and ports, but empty.
        """
        with self._guarded.turn() as native, self._guarded.resetting():
            native.reset()

    def save_checkpoint(self, path: PathLike) -> None:
        """Saves the fields, the monitors and the time. The file appears whole or not at all."""
        with self._guarded.turn(changes=False) as native:
            native.checkpoint(path_of("path", path), True)

    def load_checkpoint(self, path: PathLike) -> None:
        """Goes on from a checkpoint. Build the same scene first, with the same calls."""
        with self._guarded.turn() as native:
            native.checkpoint(path_of("path", path), False)

    # The present state

    def _inside(self, region: Region, name: str = "region") -> Cells:
        """A region is checked before any array is made over it."""
        cells = self.grid._cells(region, name)
        for axis, (begin, end, count) in enumerate(zip(*cells.box, self.grid.shape)):
            if not 0 <= begin < end <= count:
                raise invalid(
                    f"{name} runs from cell {begin} to {end} along {'xyz'[axis]}, "
                    + ("and so is empty" if begin >= end else f"where the grid has {count}")
                )
        return cells

    def _read(
        self, copy: Callable[..., None], component: object, region: Region, **place: object
    ) -> AnyArray:
        cells = self._inside(region)
        output = self._guarded.output(cells.shape, "float32", **place)
        with self._guarded.turn(changes=False):
            copy(_component(component), cells.box, output.array)
        return output.finish()

    def field(
        self,
        component: Component,
        region: Region = None,
        *,
        like: object = None,
        out: object = None,
    ) -> AnyArray:
        """A component now, as float32: in `out`, or of the library and on the device of `like`."""
        return self._read(self._guarded.native.copy_field, component, region, like=like, out=out)

    def permittivity(
        self,
        component: Component,
        region: Region = None,
        *,
        like: object = None,
        out: object = None,
    ) -> AnyArray:
        """After averaging, and above the poles. It is 0 on the wall of a conductor."""
        copy = self._guarded.native.copy_permittivity
        return self._read(copy, component, region, like=like, out=out)

    def energy(self, region: Region = None) -> float:
        """Of E and H now, without what poles store."""
        with self._guarded.turn(changes=False) as native:
            return native.energy(self._inside(region).box)

    # Modes and ports

    def modes(
        self,
        plane: Plane,
        frequency: float,
        count: int = 1,
        *,
        polarisation: Component | None = None,
    ) -> list[Mode]:
        """Those of the highest effective index.

        With a polarisation, only guided modes whose E lies mostly in that component count.
        """
        with self._guarded.turn() as native:
            modes = native.modes(
                self.grid._native_plane(plane),
                real("frequency", frequency),
                whole("count", count, 31),
                _polarisation(polarisation),
            )
        return [mode_of(mode, self.grid) for mode in modes]

    def add_port(
        self,
        name: str,
        plane: Plane,
        frequencies: ArrayLike,
        *,
        polarisation: Component | None = None,
        modes: int = 1,
        direction: Direction | None = None,
    ) -> Port:
        """A plane across a straight waveguide. Give the materials first.

        Its mode 1 is called "name@1", and its mode 0 also just "name". `direction` is the way into
        the device, and by default towards the middle of the grid.
        """
        if "," in instance("name", name, str) or not name.isprintable():
            raise invalid(f"name is {name!r}, and must be printable and without a comma")
        band, count = numbers("frequencies", frequencies), whole("modes", modes, 31)
        way = None if direction is None else member("direction", direction, Direction)
        with self._guarded.turn() as native:
            place = self.grid._native_plane(plane)
            number = native.add_port(name, place, _polarisation(polarisation), count, way, band)
            self._ports.append(Port(self._guarded, number, self.grid, name, count, band))
            return self._ports[-1]

    def add_port_source(
        self, port: Port, waveform: WaveformLike | None = None, *, mode: int = 0
    ) -> Source:
        """Sends a mode into the device. By default, the pulse covers the port's frequencies."""
        if instance("port", port, Port) not in self._ports:
            raise invalid(f"port {port.name!r} belongs to another simulation")
        if waveform is None:
            waveform = pulse_covering(port._frequencies)
        add = self._guarded.native.add_port_source
        return self._add(add, waveform, port._number, whole("mode", mode, 31))

    def s_parameters(
        self,
        inputs: str | Sequence[str] | None = None,
        *,
        decay: float = 1e-9,
        most_steps: int | None = None,
        checkpoint: PathLike | None = None,
        after_run: Callable[[str], object] | None = None,
        progress: Progress | None = None,
    ) -> SParameters:
        """gdsfactory's dictionary, from one run for each input. Each run begins with `reset`.

        `s["o2@0,o1@0"]` is what leaves through o2 when 1 comes in through o1, at each of
        `s["wavelengths"]`. A delay has a positive phase.

        Args:
            inputs: the modes to launch, such as "o1" or "o1@1". By default, all of every port.
            decay: a run ends when its energy has fallen to this share of the peak.
            most_steps: a run that has not decayed by then is an error.
            checkpoint: run i is saved as this path plus ".i", and goes on from such a file.
            after_run: it gets each input's name, while the monitors hold the results of its run.
            progress: it counts 1,000 for each run. If it returns False, this raises Cancelled.
        """
        path = b"" if checkpoint is None else path_of("checkpoint", checkpoint)
        with self._guarded.turn():
            measurement = Measurement(self._ports, inputs, decay, most_steps)
            point = measurement.take(self._guarded, progress, None, path, after_run)
        return measurement.dictionary(point.values().numpy())

    def design(
        self,
        region: Region,
        inputs: str | Sequence[str] | None = None,
        *,
        decay: float = 1e-9,
        most_steps: int | None = None,
        progress: Progress | None = None,
    ) -> Design:
        """The S-parameters as a differentiable function of the permittivity in a region.

        Add the ports first. The other arguments are those of `s_parameters`.
        """
        measurement = Measurement(self._ports, inputs, decay, most_steps)
        return Design(self._guarded, self._inside(region), self._ports, measurement, progress)
