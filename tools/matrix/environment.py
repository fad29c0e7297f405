"""Installs a lane from conda-forge, and hides every other toolkit from it."""

from __future__ import annotations

import hashlib
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from lanes import Lane
from shell import LaneFailure, Shell

# The CMake package. An install's launcher names it, and in the source tree it is cmake/.
_IN_SOURCE_TREE = Path(__file__).resolve().parents[2] / "cmake"
PACKAGE_DIR = Path(os.environ.pop("FDTDK_PACKAGE_DIR", _IN_SOURCE_TREE)).resolve()
_CUDA_PROGRAMS = {"nvcc", "ptxas", "fatbinary", "nvlink", "nvidia-smi"}
_CUDA_VARIABLES = (
    *("CUDACXX", "CUDAHOSTCXX", "CUDAARCHS", "CUDAFLAGS", "CUDA_HOME", "CUDA_PATH"),
    *("CUDAToolkit_ROOT", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "FDTDK_FLEET"),
)


@dataclass
class Installed:
    toolkit: Path | None = None
    nvrtc: list[Path] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # for CMake


class Conda:
    """Environments in one folder. Lanes that need the same packages share one."""

    def __init__(self, program: str | None, folder: Path) -> None:
        found = map(shutil.which, [program] if program else ["micromamba", "mamba", "conda"])
        self._program = next(filter(None, found), None)
        self._wanted = program or "micromamba, mamba or conda"
        self._folder = folder

    def environment(self, shell: Shell, kind: str, packages: list[str]) -> Path:
        listed = " ".join(packages)
        prefix = self._folder / f"{kind}-{hashlib.sha256(listed.encode()).hexdigest()[:8]}"
        complete = prefix / ".packages"
        if complete.exists():
            return prefix
        if self._program is None:
            raise LaneFailure(f"{self._wanted} is not on PATH")
        shutil.rmtree(prefix, ignore_errors=True)
        channel = ["--override-channels", "--channel", "conda-forge"]
        try:
            shell.run(self._program, "create", "--yes", "--prefix", prefix, *channel, *packages)
        except LaneFailure as failure:
            raise LaneFailure(f"cannot install {listed}", failure.output) from None
        complete.write_text(listed + "\n")
        return prefix


def _toolkit_packages(release: str) -> list[str]:
    return [f"cuda-version={release}", "cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cudart-static"]


def _nvrtc_package(release: str) -> str:
    return f"cudatoolkit={release}" if int(release.split(".")[0]) < 12 else f"cuda-nvrtc={release}"


def _path_without_cuda(links: Path) -> list[str]:
    """PATH, in which links to its other programs stand in for each folder that has CUDA's."""
    folders = []
    for number, entry in enumerate(filter(os.path.isdir, os.get_exec_path())):
        folder = Path(entry).absolute()
        if any((folder / name).exists() for name in _CUDA_PROGRAMS):
            programs = [path for path in folder.iterdir() if path.name not in _CUDA_PROGRAMS]
            folder = links / str(number)
            folder.mkdir(parents=True)
            for program in programs:
                (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return folders


def _put_first(shell: Shell, variable: str, folder: Path) -> None:
    rest = shell.variables.get(variable)
    shell.variables[variable] = f"{folder}:{rest}" if rest else str(folder)


def _install_host(lane: Lane, conda: Conda, shell: Shell) -> None:
    packages = list(lane.packages)
    family, _, version = (lane.compiler or "").partition("-")
    if family:
        packages.insert(0, f"{'gxx' if family == 'gcc' else 'clangxx'}={version}")
    if packages:
        prefix = conda.environment(shell, lane.compiler or "packages", packages)
        _put_first(shell, "PATH", prefix / "bin")
        _put_first(shell, "CMAKE_PREFIX_PATH", prefix)
        if family:
            shell.variables["CC"] = str(prefix / "bin" / family)
            shell.variables["CXX"] = str(prefix / "bin" / ("g++" if family == "gcc" else "clang++"))
    if lane.cmake:
        package = "cmake" if lane.cmake == "newest" else f"cmake={lane.cmake}"
        _put_first(shell, "PATH", conda.environment(shell, "cmake", [package]) / "bin")


def _other_toolkits(shell: Shell, folder: Path) -> list[str]:
    listing = folder / "hidden-toolkits.txt"
    shell.run("cmake", f"-Doutput={listing}", "-P", PACKAGE_DIR / "scripts/list_toolkits.cmake")
    return sorted({os.path.dirname(nvcc) for nvcc in listing.read_text().splitlines()})


def install(lane: Lane, conda: Conda, shell: Shell, folder: Path) -> Installed:
    """Also changes the shell's variables to the lane's."""
    installed = Installed()
    if lane.cuda:
        packages = _toolkit_packages(lane.cuda)
        installed.toolkit = conda.environment(shell, f"cuda-{lane.cuda}", packages)
    for release in lane.nvrtc:
        packages = [_nvrtc_package(release)]
        installed.nvrtc.append(conda.environment(shell, f"nvrtc-{release}", packages))

    for variable in _CUDA_VARIABLES:
        shell.variables.pop(variable, None)
    shell.variables["PATH"] = ":".join(_path_without_cuda(folder / "programs"))
    _install_host(lane, conda, shell)
    installed.options.append("-DCMAKE_IGNORE_PATH=" + ";".join(_other_toolkits(shell, folder)))
    if installed.toolkit:
        # Last, since it is now the only one, and its folder may also hold a compiler.
        shell.variables["PATH"] += f":{installed.toolkit}/bin"
    if installed.nvrtc:
        installed.options.append("-DFDTDK_TOOLKIT_HINTS=" + ";".join(map(str, installed.nvrtc)))
    return installed
