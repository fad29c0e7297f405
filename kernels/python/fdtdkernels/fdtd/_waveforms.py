"""A source's amplitude as a function of time."""

from __future__ import annotations

import functools
import math
import reprlib
from typing import Any, Callable, Union

import numpy as np
import numpy.typing as npt

from .._arrays import ArrayLike, to_host
from .._core import fdtd as _native
from .._errors import invalid_type
from ._arguments import numbers, on_host, real


class Waveform:
    """A function of time, which is 0 after `end`.

    The source is the real part of its profile times this. So a profile with phases needs a complex
    waveform, which turns as exp(-iωt). `function` takes one time and gives one number. It is called
    ahead of the run and more than once, always from the thread that called the simulation.
    By default, its value at time 0 decides whether it is complex.
    """

    def __init__(
        self,
        function: Callable[[float], complex],
        end: float = math.inf,
        *,
        is_complex: bool | None = None,
    ) -> None:
        if not callable(function):
            raise invalid_type(
                f"waveform is {reprlib.repr(function)}, and must be a function of time",
                "sampled_waveform makes one from an array",
            )
        self._function: Callable[[float], complex] | None = function
        first = function(0.0)
        to_host("the waveform's value", first, "complex128", ())
        if is_complex is None:
            is_complex = np.iscomplexobj(first)
        self._native = _native.function_waveform(function, real("end", end), bool(is_complex))
        self._recipe: tuple[Callable[..., Waveform], tuple[Any, ...]] = (
            functools.partial(Waveform, is_complex=is_complex),
            (function, end),
        )

    @classmethod
    def _of(
        cls, native: _native.Waveform, maker: Callable[..., Waveform], *arguments: Any
    ) -> Waveform:
        waveform = cls.__new__(cls)
        waveform._function, waveform._native, waveform._recipe = None, native, (maker, arguments)
        return waveform

    def __reduce__(self) -> tuple[Callable[..., Waveform], tuple[Any, ...]]:
        return self._recipe

    def _for_source(self) -> tuple[_native.Waveform, bool]:
        """Each source gets its own, since that keeps the values which were read ahead."""
        if self._function is None:
            return self._native, False
        return _native.function_waveform(self._function, self.end, self.is_complex), True

    @property
    def end(self) -> float:
        return self._native.end

    @property
    def is_complex(self) -> bool:
        return self._native.is_complex

    def __call__(self, time: ArrayLike) -> Any:
        """Its value at a time, or its values at an array of them."""
        times = on_host("time", time, "float64")
        values: npt.NDArray[Any] = self._native.at(times).numpy().reshape(times.shape)
        return (values if self.is_complex else values.real)[()]


WaveformLike = Union[Waveform, Callable[[float], complex]]
"""A bare function has no end."""


def gaussian_pulse(frequency: float, duration: float) -> Waveform:
    """A sine under a Gaussian envelope whose standard deviation is `duration`.

    It peaks at 5 durations, is 0 from 10 on, and leaves no charge behind.
    """
    arguments = real("frequency", frequency), real("duration", duration)
    return Waveform._of(_native.gaussian_pulse(*arguments), gaussian_pulse, *arguments)


def continuous_wave(frequency: float, rising_periods: float = 4) -> Waveform:
    """A sine that rises smoothly over its first periods, and never ends."""
    arguments = real("frequency", frequency), real("rising_periods", rising_periods)
    return Waveform._of(_native.continuous_wave(*arguments), continuous_wave, *arguments)


def pulse_covering(frequencies: ArrayLike) -> Waveform:
    """A Gaussian pulse that has at least 0.3 of its peak amplitude at each of the frequencies."""
    band = numbers("frequencies", frequencies)
    return Waveform._of(_native.pulse_covering(band), pulse_covering, band)


def sampled_waveform(samples: ArrayLike, interval: float) -> Waveform:
    """Real or complex samples at the times 0, interval, 2 interval and so on.

    Straight lines join them, and it is 0 after the last.
    """
    values = to_host("samples", samples, "complex128", (None,))
    is_complex = bool(values.imag.any())
    array = on_host(
        "samples", *((values, "complex128") if is_complex else (values.real, "float64"))
    )
    native = _native.sampled_waveform(array, real("interval", interval))
    return Waveform._of(native, sampled_waveform, values.copy(), interval)
