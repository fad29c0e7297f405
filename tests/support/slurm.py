"""A real Slurm, in namespaces of its own: it reaches no network and outlives no test.

Its nodes have no GPUs. Each sees a made-up /proc/driver/nvidia, and none sees ptxcheck.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.environment import PTXCHECK, missing

PROGRAMS = ("unshare", "nsenter", "ip", "munged", "slurmctld", "slurmd", "srun")
# When the first process of a PID namespace ends, the kernel ends all the others.
UNSHARE = ("unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child")

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
GresTypes=gpu,shard
KillWait=1
"""


@dataclass
class Node:
    name: str
    gres: str = ""
    models: Sequence[str] = ()  # what the kernel module lists
    driver: str = ""
    is_up: bool = True
    sees_ptxcheck: bool = False


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.1)


class Slurm:
    def __init__(self, nodes: Sequence[Node], partitions: Sequence[str]) -> None:
        path = os.environ["PATH"] + ":/usr/sbin:/sbin"
        lacking = [name for name in PROGRAMS if not shutil.which(name, path=path)]
        if lacking:
            missing(f"a real Slurm needs {', '.join(lacking)}")
        if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode != 0:
            raise unittest.SkipTest("a real Slurm needs the privilege to make namespaces")
        self.folder = Path(tempfile.mkdtemp(prefix="fdtdk-slurm-"))
        self.environment = {"PATH": path, "SLURM_CONF": str(self.folder / "slurm.conf")}
        self._configure(nodes, partitions)
        with (self.folder / "log").open("w") as log:
            self._holder = subprocess.Popen(
                [*UNSHARE, "sh", "-ec", self._start_script(nodes)],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        up = {node.name for node in nodes if node.is_up}
        try:
            wait_until(lambda: (self.folder / "started").exists(), "the daemons start")
            wait_until(lambda: up <= self.nodes_in("idle"), "the nodes register")
        except TimeoutError as error:
            text = (self.folder / "log").read_text()
            self.stop()
            raise TimeoutError(text[-3000:]) from error

    def _configure(self, nodes: Sequence[Node], partitions: Sequence[str]) -> None:
        lines = [CONFIGURATION.format(folder=self.folder)]
        devices = []
        for number, node in enumerate(nodes):
            lines.append(
                f"NodeName={node.name} NodeAddr=127.0.0.2 Port={7000 + number} CPUs=2 "
                f"RealMemory=4000 {'Gres=' + node.gres if node.gres else ''}"
            )
            for index, gres in enumerate(g for g in node.gres.split(",") if g.startswith("gpu")):
                _, *kind, count = gres.split(":")
                files = [self.folder / f"{node.name}-gpu{index}-{i}" for i in range(int(count))]
                for file in files:
                    file.symlink_to("/dev/null")
                devices.append(
                    f"NodeName={node.name} Name=gpu {'Type=' + kind[0] if kind else ''} "
                    f"File={','.join(map(str, files))}"
                )
            self._write_proc_files(node)
        lines += [f"PartitionName={partition}" for partition in partitions]
        (self.folder / "slurm.conf").write_text("\n".join(lines) + "\n")
        (self.folder / "gres.conf").write_text("\n".join(devices) + "\n")
        (self.folder / "munge.key").write_bytes(os.urandom(128))
        (self.folder / "munge.key").chmod(0o600)
        self.folder.chmod(0o755)

    def _write_proc_files(self, node: Node) -> None:
        nvidia = self.folder / f"proc-{node.name}/nvidia"
        nvidia.mkdir(parents=True)
        if node.driver:
            (nvidia / "version").write_text(
                f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {node.driver}  Sat Aug 19 2023\n"
                "GCC version:  gcc version 12.2.0 (Debian 12.2.0-14)\n"
            )
        for bus, model in enumerate(node.models):
            gpu = nvidia / f"gpus/0000:0{bus}:00.0"
            gpu.mkdir(parents=True)
            (gpu / "information").write_text(f"Model: \t\t {model}\nIRQ:   \t\t 33\n")

    def _start_script(self, nodes: Sequence[Node]) -> str:
        lines = [
            "hostname localhost",
            "ip link set lo up",
            "ip address add 127.0.0.2/8 dev lo",  # getaddrinfo wants one besides 127.0.0.1
            'munged --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" '
            '--pid-file="$PWD/munge.pid" --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"',
            "slurmctld -D &",
        ]
        for node in nodes:
            steps = [f"mount --bind proc-{node.name} /proc/driver"]
            if not node.sees_ptxcheck:
                steps.append(f"mount --bind /dev/null {shlex.quote(str(PTXCHECK))}")
            steps.append(f"exec slurmd -D -N {node.name}")
            if node.is_up:
                lines.append(f"unshare --mount sh -ec {shlex.quote('; '.join(steps))} &")
        # The pipe closes however the test ends. While the shell waits for cat, it reaps orphans.
        return "\n".join([*lines, "touch started", "cat"])

    def command(self, *words: object) -> list[str]:
        """The command line that runs a program on the login node."""
        return ["nsenter", f"--net=/proc/{self._holder.pid}/ns/net", *map(str, words)]

    def run(self, *words: object) -> str:
        return subprocess.run(
            self.command(*words),
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def nodes_in(self, state: str) -> set[str]:
        rows = (line.split() for line in self.run("sinfo", "-hN", "-o%N %T").splitlines())
        return {name for name, own in rows if own == state}

    def jobs(self) -> list[str]:
        """The name of each job that waits or runs."""
        return self.run("squeue", "-h", "-o%j", "--states=pending,running").split()

    def stop(self) -> None:
        self._holder.communicate()
        shutil.rmtree(self.folder)
