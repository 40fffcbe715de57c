"""Builds, which save a model in a file."""

import itertools
import json
import logging
import numbers
import os
import queue
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from ._library import Path, Progress, Watcher, _check, _library, _message, _Observer, _Reader, _scratch, _shown, _Texts
from ._texts import Texts, _are_paths, _batches, _names_file, _peek, _records, _spell

# A path, several paths, the bytes of a file, or texts.
Corpus = Path | bytes | Iterable[Path] | Texts

_NO_LOOP = "there is no training loop, so leave it out"
_GENSIM_SETTINGS = {
    "vector_size": "use dims", "size": "use dims", "workers": "use threads", "sample": "use thin",
    "max_final_vocab": "use max_words", "max_vocab_size": "use max_words",
    "epochs": _NO_LOOP, "iter": _NO_LOOP, "alpha": _NO_LOOP, "min_alpha": _NO_LOOP,
    "sg": _NO_LOOP, "hs": _NO_LOOP, "negative": _NO_LOOP,
}


def build_index(output: Path, corpus: Corpus, *, ids: Iterable[str | int] | None = None,
                fields: Mapping[str, Iterable[object]] | None = None, progress: Watcher = None, **request: Any) -> None:
    """Indexes a corpus. Other arguments are the fields of a build request.

    ids names each text, for search. fields gives each a value under each name, such as {"year": table.year}, for where.
    """
    columns = dict({} if fields is None else fields)
    if not all(isinstance(name, str) and name.isidentifier() and name.lower() not in ("id", "text") for name in columns):
        raise ValueError("name each of the fields by one word, other than id and text")
    if columns:
        request["keep_fields"] = ",".join(columns)
    if ids is not None:
        columns["id"] = ids
    source = _source(corpus, request, columns, guess_paths=not columns)
    if columns and not isinstance(source, Iterator):
        raise TypeError("ids and fields go with texts; for files, give id_field and keep_fields")
    _build("index", output, source, progress, request)


def build_space(output: Path, corpus: Corpus | None = None, *, progress: Watcher = None, **request: Any) -> None:
    """Builds a space from a corpus, or from index=PATH. Other arguments are the fields of a build request."""
    _build("space", output, None if corpus is None else _source(corpus, request), progress, request)


def train_senses(output: Path, examples: Path | bytes, *, index: Path, space: Path,
                 progress: Watcher = None, **request: Any) -> None:
    """Learns senses from a file of labelled examples, or from its bytes."""
    _build("senses", output, _files(examples), progress, {**request, "index": index, "space": space})


def merge(output: Path, inputs: Iterable[Path], *, progress: Watcher = None, **request: Any) -> None:
    """Joins indexes, adds linear spaces, or joins a basis and its parts."""
    _build("merge", output, _files(inputs), progress, request)


def import_vectors(output: Path, source: Path | bytes, *, progress: Watcher = None, **request: Any) -> None:
    """Makes a space of a file of another tool's vectors, or of its bytes. words=PATH names an npy file's words."""
    _build("import", output, _files(source), progress, request)


def export_vectors(output: Path, space: Path, vectors: str, *, progress: Watcher = None, **request: Any) -> None:
    """Writes a space's vectors as word2vec, word2vec-bin, glove or npy, whose words go to words=PATH."""
    _build("export", output, None, progress, {**request, "space": space, "vectors": vectors})


# What a build reads: paths, the bytes of a file, or batches of texts.
_Source = list[Path] | bytes | Iterator[_Texts]


def _files(files: Path | bytes | Iterable[Path]) -> list[Path] | bytes:
    if isinstance(files, bytes):
        return files
    return [files] if isinstance(files, (str, os.PathLike)) else list(files)


def _source(corpus: Corpus, request: dict[str, Any], columns: Mapping[str, Iterable[object]] | None = None,
            guess_paths: bool = True) -> _Source:
    """Finds what kind of corpus this is, and puts the format that it needs in the request."""
    if isinstance(corpus, (str, os.PathLike, bytes)):
        return _files(corpus)
    first, items = _peek(corpus)
    if first is None:
        raise ValueError("the corpus is empty; an iterator can be read only once")
    if isinstance(first, os.PathLike):
        return list(items)
    if isinstance(first, str):
        head = list(itertools.islice(items, 64))  # too many for texts to spell files by chance
        items = itertools.chain(head, items)
        if guess_paths and _are_paths(head):
            return list(items)
        if all(map(_names_file, head)):
            raise TypeError("these strings name files, but would be read as texts: give each as a pathlib.Path")
    items, tokenised = _spell(items, exact=True)
    needed = {"tokenizer": "whitespace"} if tokenised else {}
    if columns:
        items = _records(items, columns)
        needed |= {"layout": "jsonl", "text_fields": "text"}
    request["format"] = needed | dict(request.get("format") or {})
    return _batches(items)


def _simple(value: object) -> object:
    """Gives json what it can write."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError


def _as_json(request: dict[str, Any]) -> bytes:
    members = []
    for name, value in request.items():
        try:
            members.append(f"{json.dumps(name)}:{json.dumps(value, default=_simple, allow_nan=False)}")
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name} cannot be {_shown(value)}: give a finite number, a string, a path or a list of them") from None
    return ("{" + ",".join(members) + "}").encode()


def _build(kind: str, output: Path, source: _Source | None, progress: Watcher, request: dict[str, Any]) -> None:
    for name in request.keys() & _GENSIM_SETTINGS:
        raise TypeError(f"unknown setting {name!r}: {_GENSIM_SETTINGS[name]}")
    request = {**request, "output": output}
    if isinstance(request.get("window"), numbers.Real):
        request["window"] = str(request["window"])
    if isinstance(source, list):
        request["inputs"] = source
        source = None
    arguments = [kind.encode(), _as_json(request)]
    if isinstance(source, Iterator):
        feed = _Feed(source)
        _watch(_library().lexspace_build_texts, [*arguments, _Reader(feed.take)], progress, feed)
    else:
        _watch(_library().lexspace_build, [*arguments, source, len(source or b"")], progress)


class _Feed:
    """Hands batches to the library's threads. The user's iterator runs on the user's own, as a database cursor must."""

    def __init__(self, batches: Iterator[_Texts]) -> None:
        self._batches = batches
        self._ready: queue.SimpleQueue[_Texts | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(2)  # so one is made while another waits
        self._lent: _Texts | None = None

    def fill(self, build: Future[None]) -> None:
        build.add_done_callback(lambda _: self._room.release())
        for batch in self._batches:
            self._ready.put(batch)
            self._room.acquire()
            if build.done():
                return
        self._ready.put(_Texts([]))

    def cancel(self) -> None:
        self._ready.put(None)

    def take(self, pointer: Any, _: object) -> bool:
        self._lent = self._ready.get()
        self._room.release()
        if self._lent is not None:
            pointer[0] = self._lent
        return self._lent is None


def _watch(function: Callable[..., int], arguments: list[object], progress: Watcher, feed: _Feed | None = None) -> None:
    """Makes a long call on another thread, so that Ctrl-C, or an exception from progress or the feed, can cancel it."""
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function, such as print, not {_shown(progress)}")
    notes: list[str] = []
    reasons: list[BaseException] = []  # to stop

    def observe(pointer: Any, _: object) -> bool:
        p = pointer.contents
        try:
            if p.note:
                notes.append(_message(p.note))
            elif p.remark:
                logging.getLogger("lexspace").info("%s", _message(p.remark))
            elif progress and not reasons:
                progress(Progress(p.stage.decode(), p.unit.decode(), p.done, p.total))
        except BaseException as reason:
            reasons.append(reason)
        return bool(reasons)

    with ThreadPoolExecutor(1) as pool:
        try:
            call = pool.submit(lambda: _check(function(*arguments, _Observer(observe), None, _scratch.error)))
            if feed:
                feed.fill(call)
            call.result()
        except BaseException as reason:
            reasons.append(reason)
            if feed:
                feed.cancel()
    for note in notes:
        warnings.warn(note, stacklevel=4)
    if reasons:
        try:
            raise reasons[0]
        finally:
            reasons.clear()  # or the exception's traceback would hold itself, and the caller's models
