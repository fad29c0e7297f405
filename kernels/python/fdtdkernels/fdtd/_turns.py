"""Who may use a simulation when."""

from __future__ import annotations

import contextlib
import threading
from typing import Callable, Iterator, Optional

from .._arrays import Output
from .._core import Device
from .._core import fdtd as _native
from .._devices import gpu_of
from .._errors import InvalidArgument, invalid
from ._claims import Claims
from ._tracing import jax_is_staging, wait_for_jax

Progress = Callable[[int, int], Optional[bool]]
"""It is told how much of a total is done, a few times a second. Returning False stops the run."""


class Guarded:
    """The extension's simulation, which works without the GIL and must be entered once at most.

    Other threads wait for their turn. A callback or a signal's handler may read it between steps.
    """

    def __init__(self, device: Device, grid: _native.Grid) -> None:
        self.device = device
        self.native = _native.Simulation(device, grid)
        self.waveforms: list[object] = []
        """Those of the sources, whose functions the extension only borrows."""
        self.resets = 0
        self.revision = 0
        """It counts the caller's changes of the materials, and not a design's."""
        self.is_new_in_trace = jax_is_staging()
        """Until a design uses it, one that a traced function makes is a constant of the trace."""
        self.has_traced_design = False
        self.claims = Claims()
        self._lock = threading.RLock()
        self._busy_thread: int | None = None

    def caught_up(self) -> _native.Simulation:
        """For reading without a turn. A jitted function may return before its design has run."""
        if self.has_traced_design and self._busy_thread != threading.get_ident():
            wait_for_jax()
        return self.native

    @contextlib.contextmanager
    def turn(self, changes: bool = True) -> Iterator[_native.Simulation]:
        thread = threading.get_ident()
        native = self.caught_up()
        with self._lock:
            was_busy = self._busy_thread == thread
            if was_busy and _native.is_in_waveform():
                raise invalid("a waveform cannot use the simulation that is calling it")
            if was_busy and changes:
                raise invalid(
                    "a callback may read the simulation that is running, but not change it",
                    "return False, make the change, and run again",
                )
            try:
                self._busy_thread = thread
                yield native
            finally:
                self._busy_thread = thread if was_busy else None

    @contextlib.contextmanager
    def changing_materials(self) -> Iterator[_native.Simulation]:
        """A turn for the caller's own change."""
        if not self.is_new_in_trace and jax_is_staging():
            raise invalid(
                "the materials cannot change while JAX traces a function, as under jax.jit: "
                "the change would happen now, and not when the function runs",
                "change them outside that function",
                "for several scenes in one function, make a Simulation for each",
            )
        with self.turn() as native:
            self.revision += 1  # First, since Ctrl-C may arrive as soon as the change is made.
            try:
                yield native
            except InvalidArgument:
                self.revision -= 1
                raise

    @contextlib.contextmanager
    def resetting(self) -> Iterator[None]:
        """Around a call that removes the sources, unless it refuses its arguments first."""
        self.resets += 1
        yield
        self.waveforms.clear()

    def output(self, shape: tuple[int, ...], dtype: str, like: object, out: object) -> Output:
        """A result for the host takes no memory of the GPU."""
        name, sample = ("like", like) if out is None else ("out", out)
        gpu = gpu_of(name, sample)
        if gpu not in (None, self.device.index):
            raise invalid(f"{name} is on gpu:{gpu}, and the simulation is on {self.device}")
        return Output(shape, Device.cpu() if gpu is None else self.device, dtype, like, out)
