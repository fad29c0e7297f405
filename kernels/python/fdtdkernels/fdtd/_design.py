"""S-parameters as a function of the permittivity in a box, and their gradient."""

from __future__ import annotations

import itertools
import sys
from typing import Any, Mapping

import numpy as np

from .. import _core
from .._arrays import AnyArray, ArrayLike, take, to_host
from .._core import Array
from .._core import fdtd as _native
from .._errors import invalid, invalid_type
from ._arguments import fits, on_host, optional_function
from ._grid import Cells
from ._materials import require_real_permittivity
from ._ports import Cancelled, Complexes, Measurement, Port, SParameters
from ._tracing import make_awaitable
from ._turns import Guarded, Progress

# Under JAX, so many evaluations keep their fields for a gradient. An earlier one is run again.
_MOST_WAITING = 4


class Design:
    """A differentiable function from the permittivity of a region to the S-parameters.

    `Simulation.design` makes it. The permittivity has the region's shape, and Ex, Ey and Ez of a
    cell then see the same value, or it has the shape (3, *region's). The simulation keeps the last
    one that was evaluated, and then refuses a design whose region does not cover this one.
    """

    def __init__(
        self,
        guarded: Guarded,
        cells: Cells,
        ports: list[Port],
        measurement: Measurement,
        progress: Progress | None,
    ) -> None:
        self._guarded, self._cells, self._measurement = guarded, cells, measurement
        self._ports, self._port_count = ports, len(ports)
        self._progress = progress
        self._tickets = itertools.count()
        self._waiting: dict[int, _native.Linearisation] = {}

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the region."""
        return self._cells.shape

    def __call__(self, permittivity: ArrayLike) -> SParameters:
        """For a JAX array, this works under `jax.grad`, `jax.jit` and `jax.vmap`."""
        jax = sys.modules.get("jax")
        if jax is not None and isinstance(permittivity, jax.Array):
            return self._measurement.dictionary(self._in_jax(jax, permittivity))
        return self._measurement.dictionary(self._measure(self._taken(permittivity), False)[0])

    def linearise(self, permittivity: ArrayLike) -> Linearisation:
        """The S-parameters, with the fields that their gradient needs."""
        # The caller may write into the array before asking for the gradient.
        values = self._taken(permittivity)
        own = Array(values.device, values.shape, values.dtype)
        _core.copy(values, own)
        matrix, point, _ = self._measure(own, True)
        return Linearisation(self, self._measurement.dictionary(matrix), own, permittivity, point)

    def _count_components(self, shape: tuple[int, ...]) -> int:
        if fits(shape, self.shape):
            return 1
        if fits(shape, (3, *self.shape)):
            return 3
        raise invalid(
            f"permittivity has the shape {shape}, and must have {self.shape} or {(3, *self.shape)}"
        )

    def _taken(self, permittivity: ArrayLike) -> Array:
        require_real_permittivity("permittivity", permittivity)
        return take("permittivity", permittivity, self._guarded.device)

    def _prepare(self, native: _native.Simulation, values: Array) -> None:
        if len(self._ports) != self._port_count:
            raise invalid("the simulation has gained a port", "call its design() again")
        parts = self._count_components(values.shape)
        self._guarded.claims.claim(self._cells.box)
        # After a step, the time step could no longer follow a low permittivity.
        with self._guarded.resetting():
            native.reset()
        for component in range(3):
            native.set_permittivity(component, self._cells.box, values, component % parts, parts)

    def _measure(
        self, values: Array, keeps_fields: bool, revision: int | None = None
    ) -> tuple[Complexes, _native.Linearisation, int]:
        """The last result is the revision of the materials. One that is given must still hold."""
        with self._guarded.turn() as native:
            present = self._guarded.revision % 2**31
            if revision not in (None, present):
                raise invalid(
                    "the materials have changed since the design was evaluated, so its gradient "
                    "would be of other materials",
                    "take the gradient before changing the scene",
                    "for several scenes in one loss, make a Simulation for each",
                )
            self._prepare(native, values)
            region = self._cells.box if keeps_fields else None
            point = self._measurement.take(self._guarded, self._progress, region)
        return point.values().numpy(), point, present

    def _gradient(
        self, point: _native.Linearisation, values: Array, weights: ArrayLike, like: object
    ) -> AnyArray:
        output = self._guarded.output(values.shape, "float32", like, None)
        matrix = on_host("weights", weights, "complex128")
        with self._guarded.turn() as native:
            self._prepare(native, values)
            progress = optional_function("progress", self._progress)
            if native.gradient(point, matrix, output.array, progress) != 0:
                raise Cancelled
        return output.finish()

    def _in_jax(self, jax: Any, permittivity: Any) -> Any:
        self._count_components(permittivity.shape)
        require_real_permittivity("permittivity", permittivity)
        if not jax.numpy.issubdtype(permittivity.dtype, jax.numpy.floating):
            raise invalid_type(f"permittivity holds {permittivity.dtype}, and must hold floats")
        self._guarded.is_new_in_trace = False
        dtype = jax.dtypes.canonicalize_dtype(np.complex128)
        matrix_type = jax.ShapeDtypeStruct(self._measurement.shape, dtype)

        def call(function: Any, result: Any, *arguments: Any) -> Any:
            # Outside a trace, arrays stay on their GPU, and errors and Ctrl-C arrive as they are.
            if not any(isinstance(argument, jax.core.Tracer) for argument in arguments):
                if not self._guarded.device.is_gpu:  # JAX puts new arrays on its GPU.
                    arguments = tuple(map(np.asarray, arguments))
                return jax.tree.map(jax.numpy.asarray, function(*arguments))

            def on_copies(*copies: Any) -> Any:
                return function(*map(np.asarray, copies))  # Using JAX within it could deadlock.

            self._guarded.has_traced_design = True
            make_awaitable()
            return jax.pure_callback(on_copies, result, *arguments, vmap_method="sequential")

        def evaluate(values: Any) -> Any:
            return self._measure(self._taken(values), False)[0].astype(dtype)

        def linearise(values: Any) -> Any:
            matrix, point, revision = self._measure(self._taken(values), True)
            ticket = next(self._tickets) % 2**31
            self._waiting[ticket] = point
            for old in list(self._waiting)[:-_MOST_WAITING]:
                self._waiting.pop(old, None)
            return matrix.astype(dtype), np.array([ticket, revision], np.int32)

        def pull_back(values: Any, ticket: Any, weights: Any) -> Any:
            taken = self._taken(values)
            number, revision = np.asarray(ticket).tolist()
            point = self._waiting.pop(number, None) or self._measure(taken, True, revision)[1]
            return self._gradient(point, taken, weights, values)

        def forward(values: Any) -> Any:
            ticket_type = jax.ShapeDtypeStruct((2,), np.int32)
            matrix, ticket = call(linearise, (matrix_type, ticket_type), values)
            return matrix, (values, ticket)

        def backward(kept: Any, weights: Any) -> Any:
            gradient_type = jax.ShapeDtypeStruct(permittivity.shape, np.float32)
            return (call(pull_back, gradient_type, *kept, weights),)

        function = jax.custom_vjp(lambda values: call(evaluate, matrix_type, values))
        function.defvjp(forward, backward)
        return function(permittivity.astype(np.float32))


class Linearisation:
    """The S-parameters of one permittivity, and the gradient of any real loss of them."""

    def __init__(
        self,
        design: Design,
        s: SParameters,
        values: Array,
        like: object,
        point: _native.Linearisation,
    ) -> None:
        self.s = s
        self._design, self._values, self._like, self._point = design, values, like, point

    def gradient(self, weights: Mapping[str, ArrayLike]) -> AnyArray:
        """That of Re Σ weights[key] · s[key], summed over the keys given and the wavelengths.

        For a loss L, a weight is ∂L/∂Re(S) - i ∂L/∂Im(S), so that of |S|² is 2 conj(S). Each is a
        number, or one for each wavelength. The result is an array like the permittivity.
        """
        measurement = self._design._measurement
        places = {key: (row, column) for key, row, column in measurement.entries()}
        if not isinstance(weights, Mapping):
            raise invalid_type(f"weights is a {type(weights).__name__}, and must be a dictionary")
        matrix = np.zeros(measurement.shape, complex)
        for key, value in weights.items():
            if key not in places:
                raise invalid(f"weights has the key {key!r}, and S has {', '.join(places)}")
            name = f"weights[{key!r}]"
            spectrum = to_host(name, value, "complex128")
            shape = measurement.shape[:1] if spectrum.ndim else ()
            matrix[(slice(None), *places[key])] += to_host(name, spectrum, "complex128", shape)
        return self._design._gradient(self._point, self._values, matrix, self._like)
