"""Queries of open models: a method for each function of the C library."""

import json
import operator
import os
from collections.abc import Callable, Sequence
from ctypes import c_float, c_int64, c_uint64
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._build import _as_json, _watch
from ._library import Floats, Path, Status, _address, _Buffer, _check, _encode, _Hits, _library, _lines, _read, _scratch
from ._library import Watcher, _Pairs, _shown, _Term, _utf8, _whole
from ._texts import Texts, _batches, _gather, _is_word, _plain, _spell


class Ranking(NamedTuple):
    """Words with scores, the best first."""

    words: list[str]
    scores: Floats


class _Found(NamedTuple):
    documents: NDArray[np.uint64]
    scores: Floats


class Hits(_Found):
    """A pair: documents, which count from 1, and their scores, the best first. ids has their own ids, or "" for none."""

    ids: list[str]


class Pairs(NamedTuple):
    """For each pair of near texts: the position of a text, that of its match, and their cosine. A text's best match comes first."""

    texts: NDArray[np.int64]
    matches: NDArray[np.int64]
    cosines: Floats


def tokenize(text: str, *, punctuation: bool = False) -> list[str]:
    """The words of a text under the default rules, as training reads them."""
    return _split(c_uint64(), text, punctuation)


def _split(handle: c_uint64, text: str, punctuation: bool) -> list[str]:
    if not isinstance(text, str) and _plain(text) is not None:
        raise TypeError(f"give one text, as a string, not {_shown(text)}")
    return _lines(_library().lexspace_split, handle, _utf8(_plain(text) or "").replace(b"\0", b" "), bool(punctuation))


class Models:
    """Open models that go together. A call uses up to so many threads; 0 is one for each core."""

    def __init__(self, *, index: Path | None = None, space: Path | None = None,
                 senses: Path | None = None, threads: int = 0) -> None:
        self._handle = c_uint64()
        self._c = _library()
        paths = [None if path is None else _encode(os.fspath(path)) for path in (index, space, senses)]
        _check(self._c.lexspace_open(*paths, _whole("threads", threads, 0), self._handle, _scratch.error))
        self.info: dict[str, Any] = self.call("info")
        self.dims: int = self.info.get("space", {}).get("dims", 0)
        self._rows: int = self.info.get("space", {}).get("rows", 0)
        self._tokens = 0

    def close(self) -> None:
        """Releases the files. Closing again does nothing."""
        status = self._c.lexspace_close(self._handle, _scratch.error)
        if status != Status.CLOSED:
            _check(status)

    def __enter__(self) -> "Models":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_handle", None):
            self._c.lexspace_close(self._handle, None)

    def __reduce__(self) -> str:
        raise TypeError("open models cannot be copied or pickled; pass their paths, or use lexspace.load, whose spaces can")

    def call(self, operation: str, /, **request: object) -> dict[str, Any]:
        """Answers any operation of the HTTP API: call("analogy", a="man", b="king", c="woman")."""
        response: dict[str, Any] = json.loads(
            _read(self._c.lexspace_call, self._handle, _encode(operation), _as_json(request), _scratch.text))
        return response

    def tokenize(self, text: str, *, punctuation: bool = False) -> list[str]:
        """The words of a text, by the rules that the models' corpus was read with."""
        return _split(self._handle, text, punctuation)

    def row(self, word: str) -> int:
        """A word's place in words(), or -1 if it has no vector."""
        row = c_int64()
        _check(self._c.lexspace_row(self._handle, _encode(word), row, _scratch.error))
        return row.value

    def __contains__(self, word: object) -> bool:
        """Whether the space has a vector for a word or an integer id."""
        return _is_word(word) and "\0" not in str(word) and self.row(str(word)) >= 0

    def vector(self, word: str) -> Floats:
        """The vector of a word or phrase."""
        out = np.empty(self.dims, np.float32)
        _check(self._c.lexspace_vector(self._handle, _encode(word), _Buffer(_address(out), self.dims), _scratch.error))
        return out

    def vectors(self, words: Sequence[str]) -> Floats:
        """A row for each word, all of which must be known."""
        return self._vectors(words, None)

    def known_vectors(self, words: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """A row for each word, zeros if it is unknown, and which words are known. For whole texts, use Space.embed."""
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
        return _lines(self._c.lexspace_words, self._handle)

    def matrix(self) -> Floats:
        """A row for each of words()."""
        return self._matrix(0, self._rows)

    def _matrix(self, first: int, count: int) -> Floats:
        out = np.empty((count, self.dims), np.float32)
        _check(self._c.lexspace_rows(self._handle, first, count, _Buffer(_address(out), out.size), _scratch.error))
        return out

    def counts(self) -> NDArray[np.int64]:
        """How often each of words() occurred. Imported vectors give 0."""
        out = np.empty(self._rows, np.int64)
        _check(self._c.lexspace_counts(self._handle, 0, len(out), out.ctypes.data, _scratch.error))
        return out

    def cosine(self, a: str, b: str) -> float:
        """The cosine of two words or phrases."""
        cosine = c_float()
        _check(self._c.lexspace_cosine(self._handle, _encode(a), _encode(b), cosine, _scratch.error))
        return cosine.value

    def _rank(self, function: Callable[..., int], top: int, *arguments: object) -> Ranking:
        ranking, scores = _scratch.ranking, np.empty(_whole("top", top, 1), np.float32)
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

    def _similar_sum(self, terms: list[tuple[str | Floats, float]], top: int, **filters: object) -> Ranking:
        array = (_Term * len(terms))(*(
            _Term(_encode(term), None, 0, weight) if isinstance(term, str) else _Term(None, _address(term), term.size, weight)
            for term, weight in terms))
        return self._rank(self._c.lexspace_similar_sum, top, array, len(terms), json.dumps(filters).encode())

    def _embed(self, texts: Texts) -> tuple[Floats, NDArray[np.int32]]:
        rows = np.empty((operator.length_hint(texts), self.dims), np.float32)
        known = [np.empty(0, np.int32)]
        done = 0
        for batch in _batches(_spell(texts, exact=False)[0]):
            if done + batch.count > len(rows):
                rows.resize((done + max(batch.count, done // 8), self.dims), refcheck=False)
            known.append(np.empty(batch.count, np.int32))
            out = _Buffer(_address(rows[done:]), batch.count * self.dims)
            _check(self._c.lexspace_embed(self._handle, batch, out, _address(known[-1]), _scratch.error))
            done += batch.count
        rows.resize((done, self.dims), refcheck=False)
        return rows, np.concatenate(known)

    def _nearest_texts(self, texts: Texts, among: Texts | None, top: int, min_cosine: float, exact: bool, progress: Watcher) -> Pairs:
        queries = _gather(texts)
        others = None if among is None else _gather(among)
        top = max(1, min(top, (others or queries).count))
        room = queries.count * top + 1  # so that no address is null
        found = Pairs(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.float32))
        pairs = _Pairs(top, min_cosine, exact, _address(found.texts), _address(found.matches), _address(found.cosines))
        _watch(self._c.lexspace_nearest_texts, [self._handle, queries, others, pairs], progress)
        return Pairs._make(array[: pairs.count] for array in found)

    def expect(self, text: str, top: int = 10, model: str = "sentence") -> Ranking:
        """The words that fit the gap that ___ marks in text."""
        return self._rank(self._c.lexspace_expect, top, _encode(model), _encode(text))

    def tokens(self) -> list[str]:
        """The index's tokens, punctuation included. The first is empty, and stands for no token."""
        return _lines(self._c.lexspace_tokens, self._handle)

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

    def search(self, text: str, top: int = 10, **request: object) -> Hits:
        """The documents about a text. Other arguments are fields of the operation search, such as where."""
        if request:
            listed = self.call("search", text=text, top=top, detail="sources", **request)["hits"]
            found = Hits(np.array([hit["document"] for hit in listed], np.uint64), np.array([hit["score"] for hit in listed], np.float32))
            found.ids = [hit.get("id", "") for hit in listed]
            return found
        documents, scores = np.empty(_whole("top", top, 1), np.uint64), np.empty(top, np.float32)
        hits = _Hits(_address(documents), _address(scores), top)
        _check(self._c.lexspace_search(self._handle, _encode(text), hits, _scratch.error))
        found = Hits(documents[: hits.count], scores[: hits.count])
        found.ids = _lines(self._c.lexspace_ids, self._handle, hits.documents, hits.count)
        return found
