"""The steps of one lane."""

from __future__ import annotations

import os
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import environment
import evidence
from lanes import Lane
from shell import LaneFailure, Shell


@dataclass
class Settings:
    source: Path
    table_folder: Path
    work: Path
    conda: environment.Conda
    options: list[str]


@dataclass
class Outcome:
    lane: Lane
    log: Path
    cmake: str = ""
    compiler: str = ""
    images: str = ""
    seconds: float = 0
    failed_step: str = ""
    failure: LaneFailure | None = None


class LaneRun:
    def __init__(self, lane: Lane, settings: Settings) -> None:
        self._lane = lane
        self._settings = settings
        self._folder = settings.work / "lanes" / lane.name
        self._build = self._folder / "build"
        self._prefix = self._folder / "moved"
        self._installed = environment.Installed()
        self._outcome = Outcome(lane, self._folder / "log.txt")
        self._shell = Shell(self._outcome.log, dict(os.environ))

    def run(self) -> Outcome:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        steps = {
            "set up": self._set_up,
            "configure": self._configure,
            "verify the PTX cache": self._verify_cache,
            "build": self._build_and_test,
            "install": self._install,
            "check": self._check,
            "consume": self._consume,
            "run the commands": self._run_commands,
        }
        lane = self._lane
        needs = {"verify the PTX cache": lane.nvrtc, "consume": lane.consumers}
        steps = {name: step for name, step in steps.items() if needs.get(name, True)}
        start = time.monotonic()
        for name, step in steps.items():
            print(f"{self._lane.name}: {name}", flush=True)
            try:
                step()
            except LaneFailure as failure:
                self._outcome.failed_step, self._outcome.failure = name, failure
                break
        self._outcome.seconds = time.monotonic() - start
        return self._outcome

    def _set_up(self) -> None:
        conda = self._settings.conda
        self._installed = environment.install(self._lane, conda, self._shell, self._folder)

    def _configure_project(self, source: Path, build: Path, *options: str) -> None:
        evidence.ask_for_replies(build)
        has_ninja = shutil.which("ninja", path=self._shell.variables["PATH"])
        self._shell.run(
            *("cmake", "-S", source, "-B", build, "--no-warn-unused-cli"),
            *("-G", "Ninja" if has_ninja else "Unix Makefiles", "-DCMAKE_BUILD_TYPE=Release"),
            "-DFDTDK_GPUS=" + ";".join(self._lane.gpus),
            *self._installed.options,
            *options,
        )
        evidence.check_tools(self._lane, evidence.Build(build), self._installed.toolkit)

    def _configure(self) -> None:
        options = [*self._lane.options, *self._settings.options]
        if (environment.PACKAGE_DIR / "FdtdKernelsConfig.cmake").exists():
            options.insert(0, f"-DFdtdKernels_DIR={environment.PACKAGE_DIR}")
        self._configure_project(self._settings.source, self._build, *options)
        build = evidence.Build(self._build)
        self._outcome.cmake = build.cmake_version()
        self._outcome.compiler = evidence.describe_compiler(build)

    def _verify_cache(self) -> None:
        target = ("--target", "fdtdk_ptx_cache")
        output = self._shell.run(
            "cmake", "--build", self._build, *target, FDTDK_VERIFY_PTX_CACHE="1"
        )
        used = [Path(path) for path in re.findall(r"^NVRTC \S+ is (.*)$", output, re.MULTILINE)]
        own = [prefix.resolve() for prefix in self._installed.nvrtc]
        for library in used:
            if not any(prefix in library.parents for prefix in own):
                raise LaneFailure(f"it took another NVRTC than the lane's: {library}")

    def _build_project(self, build: Path) -> None:
        self._shell.run("cmake", "--build", build)
        if (build / "CTestTestfile.cmake").exists():
            self._shell.run("ctest", "--output-on-failure", folder=build)

    def _build_and_test(self) -> None:
        self._build_project(self._build)

    def _install(self) -> None:
        first = self._folder / "install"
        first.mkdir()
        self._shell.run("cmake", "--install", self._build, "--prefix", first)
        first.rename(self._prefix)

    def _ptxcheck(self) -> str:
        path = f"{self._prefix}/bin:{self._shell.variables['PATH']}"
        program = os.environ.get("FDTDK_PTXCHECK") or shutil.which("ptxcheck", path=path)
        if not program:
            raise LaneFailure("ptxcheck is not on PATH")
        return program

    def _check(self) -> None:
        products = evidence.Build(self._build).products()
        if not products:
            raise LaneFailure("the project built no program or library")
        targets = [f"--gpu={gpu}" for gpu in self._lane.gpus]
        has_install = any(self._prefix.iterdir())
        self._shell.run(
            self._ptxcheck(), "check", *targets, *([self._prefix] if has_install else products)
        )
        inspection = self._shell.run(self._ptxcheck(), "inspect", "--deep", "--json", *products)
        self._outcome.images = evidence.check_images(self._lane, inspection)

    def _consume(self) -> None:
        for number, consumer in enumerate(self._lane.consumers, 1):
            build = self._folder / f"consumer-{number}"
            source = self._settings.table_folder / consumer
            self._configure_project(source, build, f"-DCMAKE_PREFIX_PATH={self._prefix}")
            self._build_project(build)

    def _run_commands(self) -> None:
        for command in self._lane.commands:
            self._shell.run(
                *command,
                folder=self._settings.table_folder,
                FDTDK_LANE_BUILD=str(self._build),
                FDTDK_LANE_INSTALL=str(self._prefix),
                FDTDK_LANE_TOOLKIT=str(self._installed.toolkit or ""),
                FDTDK_LANE_NVRTC=":".join(map(str, self._installed.nvrtc)),
            )
