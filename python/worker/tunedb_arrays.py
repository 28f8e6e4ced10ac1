"""Reads and writes the arrays of NumPy, PyTorch, CuPy and PyOpenCL in one way.

An array's *contents* are flat, stay on the array's device, and take NumPy's operators.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

Contents = Any
# How far floats may differ, by their type. driver/engine/output_comparison.cpp has the same figures.
TOLERANCES = {"float8": 0.25, "bfloat16": 5e-2, "float16": 1e-2, "float32": 1e-3, "complex64": 1e-3}
_TOLERANCE_OF_DOUBLES = 1e-7
# Contents are worked on so many elements at a time, so that no step needs another copy of them.
_CHUNK = 1 << 20


def chunks(contents: Contents) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, len(contents), _CHUNK))


def corner_of(contents: Contents, shape: list[int], extents: list[int]) -> Contents:
    """Returns the first elements along each dimension of some contents that have this shape."""
    return contents.reshape(shape)[tuple(map(slice, extents))]


def is_instance(value: object, module: str, name: str) -> bool:
    """Tells whether a value has a library's type, without importing the library."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)


class Array:
    """An array of NumPy's, and the base of the other kinds."""

    gpu_library: str | None = None

    def __init__(self, source: Any) -> None:
        self.source = source
        self.shape = list(source.shape)
        self.type = str(source.dtype).removeprefix("torch.")
        self.initial: Contents = None  # What it held before the first launch, for as long as that is needed.

    @property
    def tolerance(self) -> float | None:
        """How far its elements may differ from base's. Integers must be equal."""
        if "float" not in self.type and "complex" not in self.type:
            return None
        return TOLERANCES.get(self.type.partition("_")[0], _TOLERANCE_OF_DOUBLES)

    @property
    def kind(self) -> object:
        """What two arrays must have in common to take each other's place."""
        return self.shape, self.type

    def read(self) -> Contents:
        """Returns a copy of its contents."""
        return self.source.flatten()

    def look(self) -> Contents:
        """Returns its contents without a copy if it can, so they hold only until the next launch."""
        return self.source.reshape(-1)

    def edit(self, change: Callable[[slice, Contents], Contents]) -> None:
        """Replaces each chunk of its contents with what `change` makes of its place and its elements."""
        contents = self.look()
        for at in chunks(contents):
            contents[at] = change(at, contents[at])
        self.write(contents)

    def write(self, contents: Contents) -> None:
        self.source[...] = contents.reshape(self.source.shape)

    def widened(self, contents: Contents) -> Contents:
        """Returns floats in a type in which their sum cannot overflow."""
        return contents.astype("complex128" if "complex" in self.type else "float64")

    def to_host(self, contents: Contents) -> Any:
        return contents

    def to_device(self, contents: Any) -> Contents:
        return contents


class _CupyArray(Array):
    gpu_library = "cupy"

    def to_host(self, contents: Contents) -> Any:
        return contents.get()

    def to_device(self, contents: Any) -> Contents:
        return sys.modules["cupy"].asarray(contents)


class _Tensor(Array):
    def __init__(self, source: Any) -> None:
        self.torch = sys.modules["torch"]
        super().__init__(source.detach())
        self.gpu_library = "torch" if source.is_cuda else None
        # PyTorch has few operators for these types.
        if self.type in ("uint16", "uint32", "uint64"):
            self.source = self.source.view(getattr(self.torch, self.type[1:]))

    def read(self) -> Contents:
        return self.look().clone()

    def look(self) -> Contents:
        return self.source.data.to(self.torch.bfloat16 if "float8" in self.type else self.source.dtype).reshape(-1)

    def edit(self, change: Callable[[slice, Contents], Contents]) -> None:
        with self.torch.inference_mode():
            super().edit(change)

    def write(self, contents: Contents) -> None:
        # Writing through `data` is not seen by autograd, which may have saved the tensor.
        with self.torch.inference_mode():
            self.source.data.copy_(contents.reshape(self.shape))

    def widened(self, contents: Contents) -> Contents:
        return contents.float() if contents.element_size() < 4 else contents

    def to_host(self, contents: Contents) -> Any:
        return (contents.float() if contents.dtype == self.torch.bfloat16 else contents).cpu().numpy()

    def to_device(self, contents: Any) -> Contents:
        return self.torch.as_tensor(contents, device=self.source.device)


class _OpenclArray(Array):
    def read(self) -> Contents:
        return self.source.get().reshape(-1)

    look = read

    def write(self, contents: Contents) -> None:
        self.source.set(contents.reshape(self.shape).copy("C" if self.source.flags.c_contiguous else "F"))


class OpenclBuffer(Array):
    """Memory without a type. Its type is taken to be the one that base's result in it looks like."""

    def __init__(self, source: Any) -> None:
        self.source, self.initial = source, None
        self.type, self.shape = ("uint8", [source.size]) if source.size % 4 else ("uint32", [source.size // 4])
        self.opencl = sys.modules["pyopencl"]
        self.queue = self.opencl.CommandQueue(source.context)

    @property
    def kind(self) -> object:
        return self.source.size

    def read(self) -> Contents:
        contents = sys.modules["numpy"].empty(self.source.size, "uint8")
        self.opencl.enqueue_copy(self.queue, contents, self.source)
        return contents.view(self.type)

    look = read

    def write(self, contents: Contents) -> None:
        self.opencl.enqueue_copy(self.queue, self.source, contents)

    def set_type(self, name: str) -> None:
        if name != self.type and self.source.size % sys.modules["numpy"].dtype(name).itemsize == 0:
            self.type, self.initial = name, self.initial.view(name)
            self.shape = [len(self.initial)]

    def guess_type(self) -> None:
        """Integers, when read as floats, have exponents that real data lacks."""
        contents = self.read()
        for name in ("float32", "float64")[: (self.source.size % 4 == 0) + (self.source.size % 8 == 0)]:
            sizes = abs(contents.view(name))
            if sizes.any() and ((sizes == 0) | ((sizes > 1e-25) & (sizes < 1e25))).all():
                return self.set_type(name)
        return None


class Corner(Array):
    """The first elements along each dimension of an array, which are those that it shares with base's."""

    def __init__(self, whole: Array, extents: list[int]) -> None:
        self.whole, self.shape, self.type = whole, extents, whole.type

    @property
    def initial(self) -> Contents:
        contents = self.whole.initial
        return None if contents is None else corner_of(contents, self.whole.shape, self.shape).reshape(-1)

    def widened(self, contents: Contents) -> Contents:
        return self.whole.widened(contents)

    def to_device(self, contents: Any) -> Contents:
        return self.whole.to_device(contents)

    def look(self) -> Contents:
        return corner_of(self.whole.look(), self.whole.shape, self.shape).reshape(-1)

    def write(self, contents: Contents) -> None:
        everything = self.whole.read()
        corner_of(everything, self.whole.shape, self.shape)[...] = contents.reshape(self.shape)
        self.whole.write(everything)

    def edit(self, change: Callable[[slice, Contents], Contents]) -> None:
        self.write(change(slice(None), self.look()))


def as_array(value: Any, is_result: bool = False) -> Array | None:
    """Wraps a value if it is an array. Unless it is a launch's result, it must also be one that can be written."""
    if is_instance(value, "pyopencl", "Buffer"):
        flags = sys.modules["pyopencl"].mem_flags
        is_closed = value.flags & (flags.HOST_NO_ACCESS | flags.HOST_READ_ONLY | flags.HOST_WRITE_ONLY)
        return None if is_closed else OpenclBuffer(value)
    if is_instance(value, "torch", "Tensor"):
        is_plain = str(value.layout) == "torch.strided" and not (value.is_meta or value.is_quantized or value.is_nested)
        if not is_plain or not value.numel():
            return None
        repeats = any(stride == 0 and size > 1 for stride, size in zip(value.stride(), value.shape))
        return _Tensor(value) if is_result or not repeats else None
    if is_result and (type(value) in (int, float) or is_instance(value, "numpy", "generic")) and "numpy" in sys.modules:
        array = as_array(sys.modules["numpy"].asarray(value), True)
        # A Python float may well be a sum that was taken in float32.
        if array and type(value) is float:
            array.type = "float32"
        return array
    kind: type[Array]
    if is_instance(value, "cupy", "ndarray"):
        kind = _CupyArray
    elif is_instance(value, "numpy", "ndarray") and (is_result or value.flags.writeable):
        kind, value = Array, sys.modules["numpy"].asarray(value)
    elif is_instance(value, "pyopencl.array", "Array") and value.queue and value.flags.forc:
        kind = _OpenclArray
    else:
        return None
    return kind(value) if value.size and value.dtype.kind in "biufc" else None
