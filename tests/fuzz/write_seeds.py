"""Writes a first corpus for each fuzz target into the folder given."""

from __future__ import annotations

import gzip
import json
import struct
import sys
from pathlib import Path

from support.archives import Link, tar, zipped
from support.environment import RECORDED_DIR, SOURCE_DIR

IMAGES = {path.name: path.read_bytes() for path in sorted((RECORDED_DIR / "images").iterdir())}
FATBIN = IMAGES["cuda13.0-compute_80.fatbin"]
WRAPPER = struct.pack("<IIQQ", 0x466243B1, 2, 64, 0)
SECTIONS = {
    ".nv_fatbin": FATBIN,
    "__nv_relfatbin": FATBIN,
    ".nvFatBinSegment": WRAPPER,
    ".rodata": b"/cudart.shm.%x" + FATBIN,
}


def ending_with(suffix: str) -> list[bytes]:
    return [content for name, content in IMAGES.items() if name.endswith(suffix)]


def host_elf() -> bytes:
    names = "\0".join([*SECTIONS, ".dynamic", "libcudart.so.12", ""]).encode()
    names_at = 64 + sum(map(len, SECTIONS.values())) + 32
    dynamic = struct.pack("<4Q", 5, names_at, 1, names.index(b"libcudart"))
    body = table = b""
    for name, content in {**SECTIONS, ".dynamic": dynamic, "libcudart": names}.items():
        at = 64 + len(body)
        table += struct.pack("<IIQQQQ24x", names.index(name.encode()), 1, 2, at, at, len(content))
        body += content
    end = 64 + len(body)
    segments = struct.pack("<II4Q16x", 1, 4, 0, 0, 0, end) + struct.pack(
        "<II4Q16x", 2, 4, names_at - 32, 0, 0, 32
    )
    header = struct.pack("<HHIQQQI6H", 3, 62, 1, 0, end + len(table), end, 0, 64, 56, 2, 64, 6, 5)
    return b"\x7fELF\2\1\1" + bytes(9) + header + body + table + segments


def coff(prefix: bytes, optional_header: bytes) -> bytes:
    table = body = b""
    start = len(prefix) + 20 + len(optional_header) + 40 * len(SECTIONS)
    for name, content in SECTIONS.items():
        at = start + len(body)
        table += struct.pack("<8s4I16x", name.encode(), 0, at, len(content), at)
        body += content
    header = struct.pack("<HH12xH2x", 0x8664, len(SECTIONS), len(optional_header))
    return prefix + header + optional_header + table + body


def archives() -> list[bytes]:
    def member(name: str, content: bytes) -> bytes:
        return f"{name:<48}{len(content):<10}`\n".encode() + content

    layer = gzip.compress(tar({"a/k": FATBIN, "a/.wh.k": b"", "twin": Link("a/k", hard=True)}))
    docker = json.dumps([{"RepoTags": ["a"], "Layers": ["l.tar", "m.tar"]}]).encode()
    oci = json.dumps({"manifests": [{"digest": "a:i"}], "layers": [{"digest": "a:l"}]}).encode()
    return [
        b"!<arch>\n" + member("//", b"long.o/\n") + member("/0", FATBIN) + member("#1/2", b"ab"),
        zipped({"k": FATBIN, "l": layer}),
        tar({"l.tar": layer, "m.tar": Link("l.tar"), "manifest.json": docker}),
        tar({"oci-layout": b"{}", "index.json": oci, "blobs/a/i": oci, "blobs/a/l": layer}),
    ]


def main() -> None:
    node = {
        "hosts": ["a"],
        "driver": "535.1",
        "os": "linux",
        "gpus": [{"name": "A100", "compute_capability": "8.0"}],
    }
    dos_header = b"MZ" + bytes(58) + struct.pack("<I", 64) + b"PE\0\0"
    seeds = {
        "fatbin": ending_with(".fatbin"),
        "ptx": ending_with(".ptx"),
        "elf": [*ending_with(".cubin"), host_elf()],
        "pe": [coff(b"", b""), coff(dos_header, struct.pack("<H22xQ76xI8xI4x", 0x20B, 1, 2, 400))],
        "embedded": [b"data" + content + b"\0" for content in IMAGES.values()],
        "archive": archives(),
        "bitcode": [b"BC\xc0\xde\x35\x14\0\0\1\0\0\0" + bytes(4)],
        "log": [path.read_bytes() for path in sorted(SOURCE_DIR.glob("tests/data/logs/*.log"))],
        "fix": [
            *ending_with(".fatbin"),
            *ending_with(".ptx"),
            host_elf(),
            zipped({"k": FATBIN}),
        ],
        "fleet": [
            json.dumps({"schema": 1, "nodes": [node]}).encode(),
            b"node,name,compute_cap,driver_version\ng[1-2],A100,8.0,550\n",
            b'g1: T4;"7,5";550\n',
            b"|g1|p*|up|idle|9|gpu:a100:2(S:0,1)\n@fdtdk smi T4, 7.5, 550.1\n@fdtdk card Model:\n",
        ],
        "targets": [
            json.dumps({"schema": 1, "nodes": [node]}).encode(),
            b"rtx2080ti@11.4",
            b"10.7@latest",
        ],
    }
    for target, contents in seeds.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(contents):
            (folder / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    main()
