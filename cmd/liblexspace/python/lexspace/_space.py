"""A word space with the habits of gensim's KeyedVectors."""

import contextlib
import functools
import mmap
import numbers
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._build import Corpus, _build, _source, export_vectors
from ._library import BadRequest, Error, Floats, Path, Status, Watcher, _shown, _whole
from ._models import Models, Pairs
from ._texts import Texts, _is_word

# An integer is an id, and stands for its digits.
Word = str | int | np.integer[Any]
# A word, a phrase or a vector, with or without a weight; or a list of them.
Terms = Word | ArrayLike | Iterable[Any]


def train(texts: Corpus, path: Path | None = None, *, threads: int = 0, progress: Watcher = None, **settings: Any) -> "Space":
    """Learns a space from any iterable of texts or of token lists, which is read once, or from one path or a list of Path objects.

    settings are the command's options, such as dims=100, window=5, min_count=1, stem="english" or preset="baskets".
    The space is saved at path. Without one it leaves no file behind.
    """
    if isinstance(texts, str) and not os.path.exists(texts) and len(texts.split()) != 1:
        raise TypeError("one string is taken for a path, and there is no such file: give texts in a list")
    settings["threads"] = _whole("threads", threads, 0)
    if "output" in settings:
        raise TypeError("unknown setting 'output': use path")
    if isinstance(settings.get("like"), Space):
        with settings.pop("like")._path() as like:
            return train(texts, path, progress=progress, like=like, **settings)
    source = _source(texts, settings, guess_paths=False)
    return _make(lambda output: _build("space", output, source, progress, settings), path, threads)


def load(path: Path, *, threads: int = 0) -> "Space":
    """Opens a saved space, in the same time at any size. A call uses up to so many threads; 0 is one for each core."""
    return Space(_SpaceFile(path, threads))


def _make(write: Callable[[Path], object], path: Path | None, threads: int) -> "Space":
    if path is None:
        return Space(_SpaceFile.unnamed(write, threads))
    write(path)
    return load(path, threads=threads)


class _SpaceFile:
    """An open space, with a descriptor that can read its bytes even once it has no name."""

    def __init__(self, path: Path, threads: int) -> None:
        self.path = os.path.abspath(path)
        self.threads = threads
        self._file = open(path, "rb")
        weakref.finalize(self, self._file.close)
        self.models = Models(space=path, threads=threads)
        self.info: dict[str, Any] = self.models.info["space"]

    @classmethod
    def unnamed(cls, write: Callable[[Path], object], threads: int) -> "_SpaceFile":
        """Opens what write saves, and deletes it at once, so that not even a killed process leaves it behind."""
        folder = tempfile.mkdtemp(prefix="lexspace-")
        try:
            path = os.path.join(folder, "unnamed.space")
            write(path)
            opened = cls(path, threads)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        weakref.finalize(opened.models, shutil.rmtree, folder, True)  # Windows and NFS keep an open file's name
        return opened

    def close(self) -> None:
        self._file.close()
        self.models.close()

    def is_named(self) -> bool:
        """Whether the path still leads to this file."""
        try:
            return os.path.samestat(os.stat(self.path), os.fstat(self._descriptor()))
        except OSError:
            return False

    def content(self) -> mmap.mmap:
        return mmap.mmap(self._descriptor(), 0, access=mmap.ACCESS_READ)

    def _descriptor(self) -> int:
        if self._file.closed:
            raise Error(Status.CLOSED, "the space is closed")
        return self._file.fileno()


def _write(path: Path, content: bytes | mmap.mmap) -> None:
    with open(path, "wb") as file:
        file.write(content)


def _word(word: object) -> str:
    if not _is_word(word):
        raise TypeError(f"give a word as a string, or an id as a whole number, not {_shown(word)}")
    return str(word)


def _terms(terms: Any, sign: float) -> list[tuple[str | Floats, float]]:
    """Reads one side of a sum, in any of the forms that gensim takes."""
    if terms is None:
        return []
    if isinstance(terms, (bytes, dict)) or not isinstance(terms, Iterable) or _is_word(terms):
        return [(_word(terms), sign)]
    listed = list(terms)
    if listed and all(isinstance(value, (float, np.floating)) for value in listed):
        return [(np.array(listed, np.float32), sign)]
    weighted: list[tuple[str | Floats, float]] = []
    for term in listed:
        weight = 1.0
        if isinstance(term, (tuple, list)) and len(term) == 2 and isinstance(term[1], numbers.Real):
            term, weight = term[0], float(term[1])
        is_vector = isinstance(term, (np.ndarray, list))
        weighted.append((np.array(term, np.float32).ravel() if is_vector else _word(term), sign * weight))
    return weighted


class Space:
    """Vectors for words and texts, from train() or load(). Threads may share it, and it can be pickled.

    `in`, len(), iteration and [] cover the words that have vectors, the commonest first. A word is looked
    up as the corpus was read, so by default in any letter case. An integer is an id, never a position.
    """

    __module__ = "lexspace"

    def __init__(self, file: _SpaceFile) -> None:
        if not isinstance(file, _SpaceFile):
            raise TypeError("a Space comes from lexspace.train(texts) or lexspace.load(path)")
        self._opened: _SpaceFile | Exception = file

    @property
    def _file(self) -> _SpaceFile:
        if isinstance(self._opened, Exception):
            raise self._opened
        return self._opened

    @property
    def models(self) -> Models:
        """The open space, for every other query."""
        return self._file.models

    @property
    def wv(self) -> "Space":
        """The space itself, for code that was written for a gensim model."""
        return self

    @property
    def vector_size(self) -> int:
        """The dimensions of a vector."""
        return self.models.dims

    def __repr__(self) -> str:
        return f"<lexspace.Space of {len(self):,} words in {self.vector_size} dimensions>"

    def close(self) -> None:
        """Releases the space now, and not when this object goes."""
        self._file.close()

    def __enter__(self) -> "Space":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The vocabulary.

    def __len__(self) -> int:
        return int(self._file.info["vectors"])

    def __contains__(self, word: object) -> bool:
        return word in self.models

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """A word's vector, or a row for each of a list of words. An unknown word raises KeyError."""
        if isinstance(words, (str, bytes)) or not isinstance(words, Iterable):
            vector: Floats = self[[_word(words)]][0]
            return vector
        return self.models.vectors([_word(word).replace("\n", " ") for word in words])

    def get_vector(self, word: Word, norm: bool = False) -> Floats:
        """A word's vector, at length 1 if norm is set."""
        vector = self[_word(word)]
        return vector / np.linalg.norm(vector) if norm else vector

    def count(self, word: Word) -> int:
        """How often a word occurred, or 0 if it has no vector."""
        row = self.models.row(_word(word))
        return 0 if row < 0 else int(self._row_counts[row])

    @functools.cached_property
    def index_to_key(self) -> list[str]:
        """The words, the commonest first."""
        words: list[str] = np.array(self.models.words(), object)[self._with_vectors].tolist()
        return words

    @functools.cached_property
    def key_to_index(self) -> dict[str, int]:
        """Each word's place in index_to_key."""
        return {word: place for place, word in enumerate(self)}

    @functools.cached_property
    def vectors(self) -> Floats:
        """A read-only matrix, with a row for each word."""
        matrix = self.models.matrix()[self._with_vectors]
        matrix.flags.writeable = False
        return matrix

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurred. Imported vectors give 0."""
        return self._row_counts[self._with_vectors].copy()

    @functools.cached_property
    def _row_counts(self) -> NDArray[np.int64]:
        return self.models.counts()

    @functools.cached_property
    def _with_vectors(self) -> slice | NDArray[np.bool_]:
        """Selects rows. A word that never occurred beside another has a row, but no vector."""
        rows = self._file.info["rows"]
        if rows == len(self):
            return slice(None)
        step = 4096  # rows, which stay in the processor's cache
        return np.hstack([self.models._matrix(first, min(step, rows - first)).any(axis=1) for first in range(0, rows, step)])

    # Queries.

    def similarity(self, a: Word, b: Word) -> float:
        """The cosine of two words or phrases. For whole texts, multiply their rows from embed()."""
        return self.models.cosine(_word(a), _word(b))

    def most_similar(self, positive: Terms | None = None, negative: Terms | None = None, topn: int = 10,
                     restrict_vocab: int | None = None, *, hide_forms: bool = False, guess: bool = False) -> list[tuple[str, float]]:
        """The words nearest to a sum of words and vectors, each at length 1, with their cosines.

        restrict_vocab looks only among so many of the commonest words, hide_forms leaves out the other forms of
        the words that are given, and guess places an unknown word by its spelling.
        """
        terms = _terms(positive, 1) + _terms(negative, -1)
        limit = 0 if restrict_vocab is None else min(_whole("restrict_vocab", restrict_vocab, 1), self._file.info["rows"])
        top = min(_whole("topn", topn, 1), len(self))
        words, cosines = self.models._similar_sum(terms, top, limit=limit, hide_forms=bool(hide_forms), guess=bool(guess))
        return list(zip(words, cosines.tolist()))

    def tokenize(self, text: str, *, punctuation: bool = False) -> list[str]:
        """The words of a text, by the rules that the corpus was read with."""
        return self.models.tokenize(text, punctuation=punctuation)

    @overload
    def embed(self, texts: Texts, *, return_known: Literal[False] = False) -> Floats: ...

    @overload
    def embed(self, texts: Texts, *, return_known: Literal[True]) -> tuple[Floats, NDArray[np.int32]]: ...

    def embed(self, texts: Texts, *, return_known: bool = False) -> Floats | tuple[Floats, NDArray[np.int32]]:
        """A row of length 1 for each text or token list. One string gives one vector.

        None, NaN and a text with no words get zeros. A text with no known word is placed by its spelling.
        return_known adds how many known words each text has, which is 0 for all of those.
        """
        rows, known = self.models._embed([texts] if isinstance(texts, str) else texts)
        if isinstance(texts, str):
            rows, known = rows[0], known[0]
        return (rows, known) if return_known else rows

    def nearest_texts(self, texts: Texts, among: Texts | None = None, *, topn: int = 10, min_cosine: float = -1,
                      exact: bool = False, progress: Watcher = None) -> Pairs:
        """Pairs each text with the topn nearest of among, or else of the other texts, which finds near-duplicates.

        A text with no words is in no pair. A very large search is approximate, unless exact is set.
        """
        if not isinstance(min_cosine, numbers.Real):
            raise TypeError(f"min_cosine must be a number from -1 to 1, not {_shown(min_cosine)}")
        return self.models._nearest_texts(texts, among, _whole("topn", topn, 1), min_cosine, bool(exact), progress)

    # Files.

    def save(self, path: Path) -> None:
        """Saves the space for load() and the command. A file at path is replaced only once the new one is whole."""
        with tempfile.TemporaryDirectory(prefix=".", dir=os.path.dirname(os.path.abspath(path))) as folder, self._file.content() as content:
            _write(os.path.join(folder, "pending"), content)
            os.replace(os.path.join(folder, "pending"), path)

    def shrink(self, path: Path | None = None, *, max_words: int = 0, min_count: int = 0, no_guess: bool = False) -> "Space":
        """A small copy, at a byte a dimension, which is saved at path if there is one. no_guess drops what only guess needs."""
        with self._path() as own:
            request = {"space": own, "max_words": max_words, "min_count": min_count, "no_guess": no_guess, "threads": self._file.threads}
            return _make(lambda output: _build("shrink", output, None, None, request), path, self._file.threads)

    def save_word2vec_format(self, path: Path, binary: bool = False) -> None:
        """Writes the words' vectors for gensim and other tools."""
        with self._path() as own:
            export_vectors(path, own, "word2vec-bin" if binary else "word2vec", threads=self._file.threads)

    @contextlib.contextmanager
    def _path(self) -> Iterator[str]:
        """The space's path, or else that of a copy, for a build to read."""
        if self._file.is_named():
            yield self._file.path
            return
        with tempfile.TemporaryDirectory(prefix="lexspace-") as folder:
            self.save(os.path.join(folder, "copy.space"))
            yield os.path.join(folder, "copy.space")

    def __deepcopy__(self, _: object) -> "Space":
        return self.__copy__()

    def __copy__(self) -> "Space":
        """A space never changes, so copies share its file."""
        return Space(self._file)

    def __getstate__(self) -> dict[str, Any]:
        """A space that has a file is pickled as its path, which is cheap to send. Any other takes its bytes along."""
        file = self._file
        if file.is_named():
            return {"path": file.path, "id": file.info["id"], "threads": file.threads}
        with file.content() as content:
            return {"content": content[:], "threads": file.threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Leaves a failure to the first use, since a pool hangs if a worker cannot unpickle its task."""
        try:
            if "content" in state:
                self._opened = _SpaceFile.unnamed(lambda path: _write(path, state["content"]), state["threads"])
                return
            self._opened = _SpaceFile(state["path"], state["threads"])
            if self._opened.info["id"] != state["id"]:
                raise BadRequest(Status.BAD_REQUEST, f"{state['path']} is no longer the space that was pickled: restore it, or load it anew")
        except (Error, OSError) as error:
            self._opened = error.with_traceback(None)
