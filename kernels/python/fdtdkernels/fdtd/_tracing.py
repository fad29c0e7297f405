"""Work that JAX puts off: what it traces, and what it has dispatched and not yet done."""

from __future__ import annotations

import contextlib
import importlib
import sys

import numpy as np


def jax_is_staging() -> bool:
    """Whether JAX is recording operations for later, as under jax.jit."""
    jax = sys.modules.get("jax")
    if jax is None:
        return False
    # Of all operations, this one starts no backend, which would take most of a GPU's memory.
    probe = importlib.import_module("jax.ad_checkpoint").checkpoint_name(np.float32(0), "probe")
    return isinstance(probe, jax.core.Tracer)


def make_awaitable() -> None:
    """Gives the function being traced an effect, since JAX keeps track of such calls alone."""
    sys.modules["jax"].debug.callback(lambda: None)


def wait_for_jax() -> None:
    """Until the awaitable calls that this thread has dispatched are done."""
    jax = sys.modules["jax"]
    # A call that failed reports that through its own results.
    with contextlib.suppress(jax.errors.JaxRuntimeError):
        jax.effects_barrier()
