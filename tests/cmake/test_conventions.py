"""The package's helpers share no variables with their callers, except through named arguments."""

from __future__ import annotations

import re
import unittest
from collections.abc import Iterator

from support.environment import SOURCE_DIR

FUNCTION = re.compile(r"^function\(\s*(_fdtdk_\w+)([^)]*)\)(.*?)^endfunction", re.M | re.S)
# Variables in capitals are CMake's, or the user's documented settings.
NAME = r"[a-z]\w*"
READS = [
    rf"\$\{{({NAME})\}}",
    rf"(?:list|string)\(\s*(?:APPEND|PREPEND|REMOVE_\w+|TRANSFORM|FILTER|SORT) ({NAME})\s",
    rf"IN LISTS ({NAME})",
    rf"(?:if\(\s*|while\(|NOT |AND |OR )({NAME})(?=[\s)])",
]
WRITES = [
    rf"(?:set|foreach)\(\s*({NAME})",
    rf"foreach\({NAME} ({NAME}) IN",
    rf"_VARIABLE ({NAME})",
    rf"(?:get_\w+|separate_arguments|cmake_parse_arguments)\(\s*({NAME})",
    rf"(?:file|string|math)\(\s*(?:GLOB|RELATIVE_PATH|JSON|MD5|SHA256|CONCAT|EXPR) ({NAME})",
    # Other commands take their outputs as plain words. A list's first one is its input.
    r"(?:_fdtdk_\w+\(|file\(|string\((?!APPEND|PREPEND)|list\(\s*\w+ \w+)([^)]*)\)",
]


def without_texts(code: str) -> str:
    """Reduces each quoted argument to the variables in it, and drops the comments."""

    def reduce(match: re.Match[str]) -> str:
        quoted = match.group().startswith('"')
        return "".join(re.findall(r"\$\{\w+\}", match.group())) + "''" if quoted else ""

    return re.sub(r'"(?:[^"\\]|\\.)*"|#[^\n]*', reduce, code)


def faults(code: str) -> Iterator[str]:
    for function, parameters, body in FUNCTION.findall(without_texts(code)):
        for target in re.findall(r"set\(\s*(\S+)[^)]*PARENT_SCOPE", body):
            if not any(target.startswith(f"${{{name}}}") for name in parameters.split()):
                yield f"{function} sets its caller's {target}"
        # Of a record's fields, those that are stored are read and not written.
        calls = re.sub(r"_fdtdk_(store|return)\([^)]*\)", "", body)
        own = set(parameters.split())
        for pattern in WRITES:
            own.update(word for text in re.findall(pattern, calls) for word in text.split())
        if "PARSE_ARGV" in body:
            own.add("arg")
        read = {name for pattern in READS for name in re.findall(pattern, body)}
        for fields in re.findall(r"_fdtdk_(?:store|return)\(\s*\S+([^)]*)\)", body):
            read.update(word for word in fields.split() if re.fullmatch(NAME, word))
        prefixes = {w for call in re.findall(r"_fdtdk_\w+\(([^)]*)\)", calls) for w in call.split()}
        for name in sorted(read - own):
            if not any(name.startswith(prefix + "_") for prefix in prefixes | (own & {"arg"})):
                yield f"{function} reads its caller's {name}"


class ConventionsTest(unittest.TestCase):
    def test_helpers_use_only_their_arguments(self):
        paths = sorted((SOURCE_DIR / "cmake/detail").rglob("*.cmake"))
        code = "".join(path.read_text() for path in paths)
        self.assertEqual(len(FUNCTION.findall(code)), code.count("endfunction"))
        self.assertEqual(list(faults(code)), [])

    def test_the_check_sees_both_faults(self):
        code = (
            "function(_fdtdk_bad gpu out)\n"
            '  list(APPEND bounds "${gpu}: ${request_driver}")\n'
            "  set(${out} ${gpu} PARENT_SCOPE)\n"
            "  set(problem none PARENT_SCOPE)\n"
            "endfunction()\n"
        )
        expected = ["sets its caller's problem", "reads its caller's bounds"]
        expected.append("reads its caller's request_driver")
        self.assertEqual(list(faults(code)), [f"_fdtdk_bad {fault}" for fault in expected])
