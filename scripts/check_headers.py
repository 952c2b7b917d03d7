"""Holds what we and the fakes type by hand against NVIDIA's cuda.h and nvml.h.

Each constant, struct and signature becomes a static_assert for the C++ compiler. In a struct, a
field `a__b` is the header's `a.b`, an array may stand for several fields from the one that it is
named after, and a field that starts with `_` is padding.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import files
from pathlib import Path

SOURCES = [
    "host/src/driver",
    "commands/src/shared/nvml",
    "tests/fake-driver/src",
    "tests/fake-nvml/src",
]
HEADERS = {"nvidia-cuda-runtime": "cuda.h", "nvidia-nvml-dev": "nvml.h"}

# The two macros make each name that of the library's own symbol, and not of its latest version.
PRELUDE = """
#define __CUDA_API_VERSION_INTERNAL
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <cuda.h>
#include <nvml.h>
using u8 = uint8_t; using u16 = uint16_t; using u32 = uint32_t; using u64 = uint64_t;
using i32 = int32_t; using f32 = float; using usize = size_t;
using c_char = char; using c_void = void; using Ptr = void *;

template <class Ours, class Theirs> constexpr bool alike() {
  using Target = std::remove_cv_t<std::remove_pointer_t<Theirs>>;
  if constexpr (!std::is_pointer_v<Ours> || std::is_same_v<Ours, Ptr>)
    return sizeof(Ours) == sizeof(Theirs)
        && std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  else if constexpr (std::is_void_v<Target> || std::is_same_v<Target, char>)
    return std::is_pointer_v<Theirs>;
  else
    return std::is_pointer_v<Theirs> && alike<std::remove_pointer_t<Ours>, Target>();
}
template <class... Ours, class Code, class... Theirs> constexpr bool takes(Code (*)(Theirs...)) {
  if constexpr (sizeof...(Ours) != sizeof...(Theirs)) return false;
  else return sizeof(Code) == sizeof(u32) && (alike<Ours, Theirs>() && ...);
}
"""

CONSTANT = re.compile(r"const (\w+): \w+ = (\w+);")
STRUCT = re.compile(r"#\[repr\(C\)\]\s*(?:pub )?struct (\w+) \{(.*?)\n\}", re.DOTALL)
SIGNATURE = re.compile(
    r"^ +((?:cu|nvml)[A-Z]\w+)\(((?:\s*\w+: [^)]*)?)\)(?:;| =>| on )", re.MULTILINE
)
# A row of the fake NVML's `numbers!`.
NUMBER = re.compile(r"^ +(nvml\w+)\((.*?)\) -> (\w+):", re.MULTILINE)
TYPED_NAME = re.compile(r"(\w+): ([^,]+)")


def cpp_type(rust: str, namespace: str) -> str:
    if pointer := re.fullmatch(r"\*(?:mut|const) (.+)", rust):
        return cpp_type(pointer[1], namespace) + " *"
    if array := re.fullmatch(r"\[(.+); (\d+)\]", rust):
        return f"std::array<{cpp_type(array[1], namespace)}, {array[2]}>"
    return f"{namespace}::{rust}" if rust.startswith("CU") else rust


def claims(path: Path, namespace: str) -> Iterator[tuple[str, str]]:
    """Each name that the file takes from a header, with a condition that holds if it is right."""
    text = path.read_text()
    for name, value in CONSTANT.findall(text):
        if path.name == "codes.rs":
            yield name, f"CUDA_{'' if name == 'SUCCESS' else 'ERROR_'}{name} == {value}"
        elif name.startswith(("CU_", "NVML_")):
            yield name, f"{name} == {value}"
    for name, body in STRUCT.findall(text):
        ours = f"{namespace}::{name}"
        yield name, f"sizeof({ours}) == sizeof({name}) && alignof({ours}) >= alignof({name})"
        for field, rust in TYPED_NAME.findall(body):
            theirs = field.replace("__", ".")
            if not field.startswith("_"):
                yield f"{name}.{field}", f"offsetof({ours}, {field}) == offsetof({name}, {theirs})"
            if not rust.startswith("["):
                yield (
                    f"{name}.{field}",
                    f"sizeof({ours}{{}}.{field}) == sizeof({name}{{}}.{theirs})",
                )
    for name, parameters in SIGNATURE.findall(text):
        types = (cpp_type(rust.strip(), namespace) for _, rust in TYPED_NAME.findall(parameters))
        yield name, f"takes<{', '.join(types)}>({name})"
    for name, parameter, result in NUMBER.findall(text):
        yield name, f"takes<usize, {'u32, ' * len(parameter.split())}{result} *>({name})"


def program(folder: Path, namespace: str) -> Iterator[str]:
    paths = sorted(folder.rglob("*.rs"))
    for name, body in STRUCT.findall("".join(path.read_text() for path in paths)):
        fields = (
            f"{cpp_type(rust, namespace)} {field};" for field, rust in TYPED_NAME.findall(body)
        )
        yield f"namespace {namespace} {{ struct {name} {{ {' '.join(fields)} }}; }}"
    found = [(path, *claim) for path in paths for claim in claims(path, namespace)]
    if not found:
        sys.exit(f"error: found nothing to check in {folder}")
    print(f"{folder}: {len(found)} claims")
    for path, name, condition in found:
        yield f'static_assert({condition}, "{path}: {name} differs from the header");'


def main() -> None:
    command = ["c++", "-std=c++17", "-fsyntax-only", "-w", "-x", "c++", "-"]
    for package, header in HEADERS.items():
        command += [
            f"-I{Path(file.locate()).parent}"
            for file in files(package) or []
            if file.name == header
        ]
    folders = map(Path, sys.argv[1:] or SOURCES)
    lines = [
        line for place, folder in enumerate(folders) for line in program(folder, f"ours{place}")
    ]
    sys.exit(
        subprocess.run(command, input=PRELUDE + "\n".join(lines), text=True, check=False).returncode
    )


if __name__ == "__main__":
    main()
