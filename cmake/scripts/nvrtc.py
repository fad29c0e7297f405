"""Finds one release of NVRTC, and compiles a file to PTX with it.

    nvrtc.py LIBRARY                   prints the library's release
    nvrtc.py LIBRARY SOURCE OPTION...  prints the PTX

Releases clash when they share a process, so the functions here run this file as a program.
"""

from __future__ import annotations

import ctypes
import glob
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

_LOCATIONS = Path(__file__).resolve().parents[1] / "data/locations.json"


class NvrtcError(Exception):
    """NVRTC refused a source. The text is its log."""


def _locations(name: str) -> list[str]:
    rows = json.loads(_LOCATIONS.read_bytes())[name]
    return [value for row in rows for value in row["values"]]


def _folders_in(*variables: str) -> list[str]:
    return [path for name in variables for path in os.environ.get(name, "").split(":") if path]


def _places(hints: Sequence[str]) -> Iterator[str]:
    """Patterns of the folders that may be a toolkit or an environment, the likeliest first."""
    for hint in hints:
        yield from (glob.escape(hint), glob.escape(hint) + "/*")
    prefixes = _folders_in(*_locations("prefix_variables"))
    roots = _folders_in(*_locations("root_variables"), "CUDAToolkit_ROOT")
    beside_path = [str(Path(entry).parent) for entry in os.get_exec_path() if entry]
    places = [*roots, *prefixes, *_folders_in("LD_LIBRARY_PATH"), *beside_path, *sys.path]
    yield from map(glob.escape, filter(None, places))
    patterns = _locations("roots_below_prefix")
    for prefix in [*prefixes, *map(os.path.expanduser, _locations("system_prefixes"))]:
        yield from (f"{glob.escape(prefix)}/{pattern}" for pattern in patterns)


def _run(
    library: str, *arguments: str, folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-B", "-I", os.path.abspath(__file__), library, *arguments]
    # NVRTC opens its builtins by name, and would get another release's. Its whole folder stays off
    # the loader's path, where it could hide Python's own libraries.
    with tempfile.TemporaryDirectory() as links:
        for builtins in Path(library).parent.glob("libnvrtc-builtins.so*"):
            Path(links, builtins.name).symlink_to(builtins)
        path = ":".join(filter(None, (links, os.environ.get("LD_LIBRARY_PATH"))))
        environment = {**os.environ, "LD_LIBRARY_PATH": path}
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False
        )


def find(release: str, hints: Sequence[str]) -> tuple[str | None, list[str]]:
    """The library of exactly this release, if there is one, and the others that were met."""
    seen: dict[str, str] = {}
    folders = [folder.replace("<wheel>", "*") for folder in _locations("libraries_below_root")]
    for place in _places(hints):
        for folder in (".", *folders):
            for path in sorted(glob.glob(f"{place}/{folder}/libnvrtc.so.*")):
                library = os.path.realpath(path)
                if library not in seen:
                    seen[library] = _run(library).stdout.decode() or "unusable"
                if seen[library] == release:
                    return library, []
    return None, [f"{found} ({library})" for library, found in seen.items()]


def compile_to_ptx(library: str, folder: str, source: str, options: Sequence[str]) -> bytes:
    """`source` and the paths in `options` are relative to `folder`."""
    done = _run(library, source, *options, folder=folder)
    if done.returncode != 0:
        log = done.stderr.decode(errors="replace").strip()
        raise NvrtcError(log or f"it ended with status {done.returncode}")
    return done.stdout


def _text_of(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, getter: str) -> bytes:
    size = ctypes.c_size_t()
    nvrtc[getter + "Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value + 1)
    nvrtc[getter](program, text)
    return text.value


def _compile(nvrtc: ctypes.CDLL, source: str, options: Sequence[str]) -> int:
    program = ctypes.c_void_p()
    text = Path(source).read_bytes()
    status: int = nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), text, os.fsencode(source), 0, None, None
    )
    if status == 0:
        words = (ctypes.c_char_p * len(options))(*map(os.fsencode, options))
        status = nvrtc.nvrtcCompileProgram(program, len(options), words)
        sys.stderr.buffer.write(_text_of(nvrtc, program, "nvrtcGetProgramLog"))
    if status == 0:
        sys.stdout.buffer.write(_text_of(nvrtc, program, "nvrtcGetPTX"))
    return status


def _main(library: str, *arguments: str) -> int:
    nvrtc = ctypes.CDLL(library)
    if arguments:
        return _compile(nvrtc, arguments[0], arguments[1:])
    major, minor = ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    sys.stdout.write(f"{major.value}.{minor.value}")
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
