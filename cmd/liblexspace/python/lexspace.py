"""Word meaning from raw text: lexspace's C library, for Python and NumPy.

    lexspace.build_space("english.space", "corpus.txt")
    with lexspace.Models(space="english.space") as models:
        print(models.similar("violin").words)

The library is loaded on first use, from LEXSPACE_LIBRARY or else from beside
this file. Calls release the interpreter's lock, and threads may share models.
"""

from __future__ import annotations

import ctypes
import enum
import functools
import itertools
import json
import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Error", "Hits", "Models", "Progress", "Ranking", "Status", "UnknownWord",
           "build_index", "build_space", "export_vectors", "import_vectors", "merge", "train_senses"]

Path = str | os.PathLike[str]
Floats = NDArray[np.float32]
# A path, several paths, the bytes of a file, or documents that are lists of tokens.
Corpus = Path | bytes | Iterable[Path] | Iterable[Sequence[str]]

Status = enum.IntEnum("Status", "OK NULL CLOSED SHORT BAD_REQUEST UNKNOWN_WORD NOT_LOADED DAMAGED CANCELLED FORKED INTERNAL", start=0)


class Error(Exception):
    """A failure in the library."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[1])


class UnknownWord(Error, KeyError):
    """The model does not have a word."""


class Ranking(NamedTuple):
    """Words with scores, the best first."""

    words: list[str]
    scores: Floats


class Hits(NamedTuple):
    """Documents, which count from 1, with scores, the best first."""

    documents: NDArray[np.uint64]
    scores: Floats


class Progress(NamedTuple):
    """How far a build has come. total is 0 if it is unknown."""

    stage: str
    unit: str
    done: int
    total: int


class _Buffer(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("capacity", c_size_t), ("size", c_size_t)]


class _Ranking(ctypes.Structure):
    _fields_ = [("scores", c_void_p), ("top", c_size_t), ("count", c_size_t), ("words", _Buffer)]


class _Hits(ctypes.Structure):
    _fields_ = [("documents", c_void_p), ("scores", c_void_p), ("top", c_size_t), ("count", c_size_t)]


class _Progress(ctypes.Structure):
    _fields_ = [("stage", c_char_p), ("unit", c_char_p), ("done", c_int64), ("total", c_int64),
                ("note", c_char_p), ("remark", c_char_p)]


_Observer = ctypes.CFUNCTYPE(c_int, POINTER(_Progress), c_void_p)


@functools.cache
def _library() -> ctypes.CDLL:
    name = "liblexspace." + {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
    path = os.environ.get("LEXSPACE_LIBRARY") or os.path.join(os.path.dirname(os.path.abspath(__file__)), name)
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise OSError(f"{error}; run `make lib`, and put {name} beside lexspace.py or name it in LEXSPACE_LIBRARY") from None
    handle, text, buffer, ranking = c_uint64, c_char_p, POINTER(_Buffer), POINTER(_Ranking)
    signatures: dict[str, list[Any]] = {
        "build": [text, text, text, c_size_t, _Observer, c_void_p],
        "open": [text, text, text, c_int, POINTER(handle)],
        "close": [handle],
        "call": [handle, text, text, buffer],
        "vector": [handle, text, buffer],
        "vectors": [handle, text, c_size_t, buffer, c_void_p],
        "rows": [handle, c_size_t, c_size_t, buffer],
        "words": [handle, buffer],
        "cosine": [handle, text, text, POINTER(c_float)],
        "similar": [handle, text, ranking],
        "nearest": [handle, c_void_p, c_size_t, ranking],
        "expect": [handle, text, text, ranking],
        "expect_vector": [handle, text, text, buffer],
        "tokens": [handle, buffer],
        "search": [handle, text, POINTER(_Hits)],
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


def _check(status: int) -> None:
    if status:
        kind = UnknownWord if status == Status.UNKNOWN_WORD else Error
        raise kind(Status(status), _scratch.error.value.decode())


def _read(function: Callable[..., int], *arguments: object) -> str:
    """Calls a function that writes to the thread's text buffer, which grows if it must."""
    scratch = _scratch
    status = function(*arguments, scratch.error)
    if status and status == Status.SHORT:
        scratch.grow(scratch.text.size)
        status = function(*arguments, scratch.error)
    _check(status)
    return str(memoryview(scratch.memory)[: scratch.text.size - 1], "utf-8", "surrogateescape")


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL")
    return text.encode("utf-8", "surrogateescape")


def _address(array: NDArray[Any]) -> int:
    """What array.ctypes.data gives, in less time."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array)) if array.size else 0


def _room(top: int) -> int:
    if top < 1:
        raise ValueError(f"top must be 1 or more, not {top}")
    return top


class Models:
    """Open models that go together. A call uses up to so many threads; 0 is one for each core."""

    def __init__(self, *, index: Path | None = None, space: Path | None = None,
                 senses: Path | None = None, threads: int = 0) -> None:
        self._handle = c_uint64()
        self._c = _library()
        paths = [None if path is None else _encode(os.fspath(path)) for path in (index, space, senses)]
        _check(self._c.lexspace_open(*paths, threads, self._handle, _scratch.error))
        self.info: dict[str, Any] = self.call("info")
        self.dims: int = self.info.get("space", {}).get("dims", 0)
        self._tokens = 0

    def close(self) -> None:
        """Releases the files. Closing again does nothing."""
        status = self._c.lexspace_close(self._handle, _scratch.error)
        if status != Status.CLOSED:
            _check(status)

    def __enter__(self) -> Models:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_handle", None):
            self._c.lexspace_close(self._handle, None)

    def __reduce__(self) -> str:
        raise TypeError("open models cannot be copied or pickled; pass their paths, and open them again")

    def call(self, operation: str, /, **request: object) -> dict[str, Any]:
        """Answers any operation of the HTTP API: call("analogy", a="man", b="king", c="woman")."""
        response: dict[str, Any] = json.loads(
            _read(self._c.lexspace_call, self._handle, _encode(operation), json.dumps(request).encode(), _scratch.text))
        return response

    def vector(self, word: str) -> Floats:
        """The vector of a word or phrase."""
        out = np.empty(self.dims, np.float32)
        _check(self._c.lexspace_vector(self._handle, _encode(word), _Buffer(_address(out), self.dims), _scratch.error))
        return out

    def vectors(self, words: Sequence[str]) -> Floats:
        """A row for each word, all of which must be known."""
        return self._vectors(words, None)

    def known_vectors(self, words: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """A row for each word, zeros if it is unknown, and which words are known."""
        known = np.empty(len(words), np.bool_)
        return self._vectors(words, _address(known)), known

    def _vectors(self, words: Sequence[str], known: int | None) -> Floats:
        if isinstance(words, str):
            raise TypeError("words must be a list of words, not one string")
        out = np.empty((len(words), self.dims), np.float32)
        lines = _encode("\n".join(words) + "\n") if len(words) else b""
        _check(self._c.lexspace_vectors(self._handle, lines, len(words), _Buffer(_address(out), out.size), known, _scratch.error))
        return out

    def words(self) -> list[str]:
        """The space's words, by falling frequency."""
        return _read(self._c.lexspace_words, self._handle, _scratch.text).split("\n")[:-1]

    def matrix(self) -> Floats:
        """A row for each of words()."""
        out = np.empty((self.info.get("space", {}).get("rows", 0), self.dims), np.float32)
        _check(self._c.lexspace_rows(self._handle, 0, len(out), _Buffer(_address(out), out.size), _scratch.error))
        return out

    def cosine(self, a: str, b: str) -> float:
        """The cosine of two words or phrases."""
        cosine = c_float()
        _check(self._c.lexspace_cosine(self._handle, _encode(a), _encode(b), cosine, _scratch.error))
        return cosine.value

    def _rank(self, function: Callable[..., int], top: int, *arguments: object) -> Ranking:
        ranking, scores = _scratch.ranking, np.empty(_room(top), np.float32)
        ranking.scores, ranking.top = _address(scores), top
        words = _read(function, self._handle, *arguments, ranking).split("\n")
        words.pop()
        return Ranking(words, scores[: len(words)])

    def similar(self, word: str, top: int = 10) -> Ranking:
        """The words nearest to a word or phrase, with their cosines."""
        return self._rank(self._c.lexspace_similar, top, _encode(word))

    def nearest(self, vector: ArrayLike, top: int = 10) -> Ranking:
        """The words nearest to a vector."""
        values = np.array(vector, np.float32).ravel()
        return self._rank(self._c.lexspace_nearest, top, _address(values), values.size)

    def expect(self, text: str, top: int = 10, model: str = "sentence") -> Ranking:
        """The words that fit the gap that ___ marks in text."""
        return self._rank(self._c.lexspace_expect, top, _encode(model), _encode(text))

    def tokens(self) -> list[str]:
        """The index's tokens, punctuation included. The first is empty, and stands for no token."""
        return _read(self._c.lexspace_tokens, self._handle, _scratch.text).split("\n")[:-1]

    def expect_vector(self, text: str, model: str = "sentence") -> Floats:
        """The score of each of tokens() in the gap."""
        out = np.empty(self._tokens, np.float32)
        buffer = _Buffer(_address(out), out.size)
        status = self._c.lexspace_expect_vector(self._handle, _encode(model), _encode(text), buffer, _scratch.error)
        if status and status == Status.SHORT:
            self._tokens = buffer.size
            return self.expect_vector(text, model)
        _check(status)
        return out

    def search(self, text: str, top: int = 10) -> Hits:
        """The documents about a text."""
        documents, scores = np.empty(_room(top), np.uint64), np.empty(top, np.float32)
        hits = _Hits(_address(documents), _address(scores), top)
        _check(self._c.lexspace_search(self._handle, _encode(text), hits, _scratch.error))
        return Hits(documents[: hits.count], scores[: hits.count])


Watcher = Callable[[Progress], object] | None


def build_index(output: Path, corpus: Corpus, *, progress: Watcher = None, **request: Any) -> None:
    """Indexes a corpus. Other arguments are the fields of a build request."""
    _build("index", output, corpus, progress, request)


def build_space(output: Path, corpus: Corpus | None = None, *, progress: Watcher = None, **request: Any) -> None:
    """Builds a space from a corpus, or from index=PATH. Other arguments are the fields of a build request."""
    _build("space", output, corpus, progress, request)


def train_senses(output: Path, examples: Path | bytes, *, index: Path, space: Path,
                 progress: Watcher = None, **request: Any) -> None:
    """Learns senses from a file of labelled examples, or from its bytes."""
    _build("senses", output, examples, progress, {**request, "index": index, "space": space})


def merge(output: Path, inputs: Iterable[Path], *, progress: Watcher = None, **request: Any) -> None:
    """Joins indexes, adds linear spaces, or joins a basis and its parts."""
    _build("merge", output, inputs, progress, request)


def import_vectors(output: Path, source: Path | bytes, *, progress: Watcher = None, **request: Any) -> None:
    """Makes a space of a file of another tool's vectors, or of its bytes. words=PATH names an npy file's words."""
    _build("import", output, source, progress, request)


def export_vectors(output: Path, space: Path, vectors: str, *, progress: Watcher = None, **request: Any) -> None:
    """Writes a space's vectors as word2vec, word2vec-bin, glove or npy, whose words go to words=PATH."""
    _build("export", output, None, progress, {**request, "space": space, "vectors": vectors})


def _join(documents: Iterable[Sequence[str]]) -> bytes:
    """Writes documents so that the whitespace tokenizer gives back the same tokens."""
    lines = []
    for number, tokens in enumerate(documents, 1):
        if isinstance(tokens, str):
            raise TypeError(f"document {number} is a string, not a list of tokens")
        line = " ".join(tokens).encode()
        if line.split() != [token.encode() for token in tokens]:
            raise ValueError(f"document {number} has a token that is empty or holds white space")
        lines.append(line + b"\n")
    if lines and lines[0].startswith("\ufeff".encode()):
        lines.insert(0, "\ufeff".encode())  # this one is dropped, as a byte-order mark
    return b"".join(lines)


def _add_corpus(request: dict[str, Any], corpus: Corpus | None) -> bytes | None:
    """Puts a corpus's paths in the request, or returns its bytes."""
    if corpus is None or isinstance(corpus, bytes):
        return corpus
    items: Iterable[Any] = iter([corpus] if isinstance(corpus, (str, os.PathLike)) else corpus)
    first = list(itertools.islice(items, 1))
    if not first:
        raise ValueError("the corpus is empty")
    items = itertools.chain(first, items)
    if isinstance(first[0], (str, os.PathLike)):
        request["inputs"] = list(items)
        return None
    request["format"] = {"tokenizer": "whitespace", "layout": "text", **request.get("format", {})}
    return _join(items)


def _build(kind: str, output: Path, corpus: Corpus | None, progress: Watcher, request: dict[str, Any]) -> None:
    """Builds on another thread, so that Ctrl-C or an exception from progress can cancel the work."""
    data = _add_corpus(request, corpus)
    encoded = json.dumps({**request, "output": output}, default=os.fspath).encode()
    library = _library()
    notes: list[str] = []
    reasons: list[BaseException] = []  # to stop

    def observe(pointer: Any, _: object) -> bool:
        p = pointer.contents
        try:
            if p.note:
                notes.append(p.note.decode(errors="replace"))
            elif p.remark:
                logging.getLogger("lexspace").info("%s", p.remark.decode(errors="replace"))
            elif progress and not reasons:
                progress(Progress(p.stage.decode(), p.unit.decode(), p.done, p.total))
        except BaseException as reason:
            reasons.append(reason)
        return bool(reasons)

    def run() -> None:
        _check(library.lexspace_build(kind.encode(), encoded, data, len(data or b""), _Observer(observe), None, _scratch.error))

    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(run).result()
        except BaseException as reason:
            reasons.append(reason)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    if reasons:
        raise reasons[0]
