"""The C library: its types, its errors and the ways to call it."""

import ctypes
import enum
import functools
import numbers
import os
import re
import sys
import threading
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Path = str | os.PathLike[str]
Floats = NDArray[np.float32]

Status = enum.IntEnum("Status", "OK NULL CLOSED SHORT BAD_REQUEST UNKNOWN_WORD NOT_LOADED DAMAGED CANCELLED FORKED INTERNAL", start=0)


class Error(Exception):
    """A failure in the library."""

    __module__ = "lexspace"

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[1])


class BadRequest(Error, ValueError):
    """A setting, a query or an input cannot be used."""

    __module__ = "lexspace"


class UnknownWord(Error, KeyError):
    """The model does not have a word."""

    __module__ = "lexspace"


class Progress(NamedTuple):
    """How far a long call has come. total is 0 if it is unknown."""

    stage: str
    unit: str
    done: int
    total: int


Watcher = Callable[[Progress], object] | None


class _Buffer(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("capacity", c_size_t), ("size", c_size_t)]


class _Ranking(ctypes.Structure):
    _fields_ = [("scores", c_void_p), ("top", c_size_t), ("count", c_size_t), ("words", _Buffer)]


class _Hits(ctypes.Structure):
    _fields_ = [("documents", c_void_p), ("scores", c_void_p), ("top", c_size_t), ("count", c_size_t)]


class _Term(ctypes.Structure):
    _fields_ = [("text", c_char_p), ("vector", c_void_p), ("dims", c_size_t), ("weight", c_float)]


class _Pairs(ctypes.Structure):
    _fields_ = [("top", c_size_t), ("min_cosine", c_float), ("exact", c_int),
                ("texts", c_void_p), ("matches", c_void_p), ("cosines", c_void_p), ("count", c_size_t)]


class _Progress(ctypes.Structure):
    _fields_ = [("stage", c_char_p), ("unit", c_char_p), ("done", c_int64), ("total", c_int64),
                ("note", c_char_p), ("remark", c_char_p)]


class _Texts(ctypes.Structure):
    """Holds the memory that it points to."""

    _fields_ = [("data", c_char_p), ("sizes", c_void_p), ("count", c_size_t)]

    def __init__(self, encoded: list[bytes]) -> None:
        self.size_array = np.fromiter(map(len, encoded), np.uintp, len(encoded))
        super().__init__(b"".join(encoded), _address(self.size_array), len(encoded))


_Observer = ctypes.CFUNCTYPE(c_int, POINTER(_Progress), c_void_p)
_Reader = ctypes.CFUNCTYPE(c_int, POINTER(_Texts), c_void_p)


@functools.cache
def _library() -> ctypes.CDLL:
    name = "liblexspace." + {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
    path = os.environ.get("LEXSPACE_LIBRARY") or os.path.join(os.path.dirname(os.path.abspath(__file__)), name)
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise OSError(f"{error}; install the wheel, or run `make lib` and name its {name} in LEXSPACE_LIBRARY") from None
    handle, text, buffer, ranking = c_uint64, c_char_p, POINTER(_Buffer), POINTER(_Ranking)
    signatures: dict[str, list[Any]] = {
        "build": [text, text, text, c_size_t, _Observer, c_void_p],
        "build_texts": [text, text, _Reader, _Observer, c_void_p],
        "open": [text, text, text, c_int, POINTER(handle)],
        "close": [handle],
        "call": [handle, text, text, buffer],
        "split": [handle, text, c_int, buffer],
        "vector": [handle, text, buffer],
        "vectors": [handle, text, c_size_t, buffer, c_void_p],
        "rows": [handle, c_size_t, c_size_t, buffer],
        "row": [handle, text, POINTER(c_int64)],
        "counts": [handle, c_size_t, c_size_t, c_void_p],
        "words": [handle, buffer],
        "cosine": [handle, text, text, POINTER(c_float)],
        "similar": [handle, text, ranking],
        "nearest": [handle, c_void_p, c_size_t, ranking],
        "similar_sum": [handle, POINTER(_Term), c_size_t, text, ranking],
        "embed": [handle, POINTER(_Texts), buffer, c_void_p],
        "nearest_texts": [handle, POINTER(_Texts), POINTER(_Texts), POINTER(_Pairs), _Observer, c_void_p],
        "expect": [handle, text, text, ranking],
        "expect_vector": [handle, text, text, buffer],
        "tokens": [handle, buffer],
        "search": [handle, text, POINTER(_Hits)],
        "ids": [handle, c_void_p, c_size_t, buffer],
    }
    for function, arguments in signatures.items():
        getattr(library, "lexspace_" + function).argtypes = [*arguments, c_char_p]
    return library


class _Scratch(threading.local):
    """Each thread's buffers for messages and text."""

    def __init__(self) -> None:
        self.error = ctypes.create_string_buffer(1024)
        self.ranking = _Ranking()
        self.text: _Buffer = self.ranking.words
        self.grow(1 << 14)

    def grow(self, size: int) -> None:
        self.memory = ctypes.create_string_buffer(size)
        self.text.data, self.text.capacity = ctypes.addressof(self.memory), size


_scratch = _Scratch()


def _message(raw: bytes) -> str:
    """Spells a message's settings as keyword arguments: "settings.dims" is "dims"."""
    return re.sub(r'\b(settings\.forms|settings|format)\.(?=[a-z_]+["=])', "", raw.decode(errors="replace"))


def _check(status: int) -> None:
    if status:
        kind = {Status.BAD_REQUEST: BadRequest, Status.UNKNOWN_WORD: UnknownWord}.get(Status(status), Error)
        raise kind(Status(status), _message(_scratch.error.value))


def _read(function: Callable[..., int], *arguments: object) -> str:
    """Calls a function that writes to the thread's text buffer, which grows if it must."""
    scratch = _scratch
    status = function(*arguments, scratch.error)
    if status and status == Status.SHORT:
        scratch.grow(scratch.text.size)
        status = function(*arguments, scratch.error)
    _check(status)
    return str(memoryview(scratch.memory)[: scratch.text.size - 1], "utf-8", "surrogateescape")


def _lines(function: Callable[..., int], *arguments: object) -> list[str]:
    """Calls a function whose last argument gets a list of lines."""
    return _read(function, *arguments, _scratch.text).split("\n")[:-1]


def _encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"give a string, not {_shown(text)}")
    if "\0" in text:
        raise ValueError("text cannot hold a NUL")
    return _utf8(text)


def _utf8(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half an emoji, as cutting UTF-16 leaves
        return re.sub("[\ud800-\udfff]", " ", text).encode()


def _shown(value: object) -> str:
    """A value as a message names it."""
    return "None" if value is None else f"the {type(value).__name__} {value!r:.40}"


def _address(array: NDArray[Any]) -> int:
    """What array.ctypes.data gives, in less time."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array)) if array.size else 0


def _whole(name: str, value: int, least: int) -> int:
    """Checks an argument that counts something."""
    if type(value) is not int and not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {_shown(value)}")
    if value < least:
        raise ValueError(f"{name} must be {least} or more, not {value}")
    return int(value)
