"""Corpora as Python holds them, turned into batches for the library and never gathered whole."""

import itertools
import json
import operator
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._library import _shown, _Texts, _utf8

# Each item is a string, or else each is a list of tokens or integer ids. None and NaN are empty.
Texts = Iterable[Any]

_BATCH_BYTES = 1 << 20  # enough work for all threads, in little memory
_BATCH_TEXTS = 1 << 14  # bounds a batch in which texts turn from short to long
_FILE_NAME = re.compile(r"-|[!-~]*(/[!-~]*|\.[A-Za-z]\w*)")  # no space, and a slash or a suffix


def _iterate(texts: Texts) -> Iterator[Any]:
    """Refuses what can be iterated, but would not give its texts."""
    if isinstance(texts, (str, bytes)):
        raise TypeError("give a list of texts, not one string")
    if isinstance(texts, Mapping):
        raise TypeError("a mapping would give its keys: give its .values()")
    if hasattr(type(texts), "columns") or hasattr(type(texts), "column_names"):
        raise TypeError('give one column of the table, such as table["text"]')
    if hasattr(texts, "iloc"):  # pandas converts Arrow's strings much faster by the slice than one by one
        step = 1024
        slices = (texts.iloc[first : first + step] for first in range(0, operator.length_hint(texts), step))
        return itertools.chain.from_iterable(part.to_numpy(object).tolist() for part in slices)
    try:
        return iter(texts)
    except TypeError:
        raise TypeError(f"give an iterable of texts or of token lists, not {_shown(texts)}") from None


def _plain(item: Any) -> Any:
    """Unwraps an Arrow scalar, and gives None for any kind of missing value."""
    if type(item) in (str, int):
        return item
    if hasattr(item, "as_py"):
        item = item.as_py()
    missing = isinstance(item, (float, np.floating)) and item != item or type(item).__name__ in ("NAType", "NaTType")
    return None if missing else item


def _is_word(value: object) -> bool:
    return isinstance(value, (str, int, np.integer)) and not isinstance(value, bool)


def _is_token_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, (str, bytes, bytearray, Mapping))


def _peek(texts: Texts) -> tuple[Any, Iterator[Any]]:
    """Returns the first item that is not missing, or None, and all the items."""
    items = _iterate(texts)
    blanks = 0
    for item in items:
        if _plain(item) is not None:
            return _plain(item), itertools.chain(itertools.repeat(None, blanks), [item], items)
        blanks += 1
    return None, itertools.repeat(None, blanks)


def _text(item: Any, number: int) -> str:
    """Checks a document of a corpus of strings. number counts from 1."""
    item = _plain(item)
    if item is None or isinstance(item, str):
        return item or ""
    remedy = "give each document as a string, or else each as a list of tokens"
    if isinstance(item, (bytes, bytearray)):
        remedy = "decode it"
    elif isinstance(item, Mapping):
        remedy = 'give only its text, as in (row["text"] for row in rows)'
    raise TypeError(f"document {number} is {_shown(item)}: {remedy}")


def _join(tokens: Any, number: int, exact: bool) -> str:
    """Spells a document of a corpus of token lists. If exact, the whitespace tokenizer must give the same tokens back."""
    if type(tokens) is not list:
        tokens = _plain(tokens)
        if tokens is None:
            return ""
        if not _is_token_list(tokens):
            raise TypeError(f"document {number} is {_shown(tokens)}, among lists of tokens: give each document as a list")
        tokens = tokens.tolist() if isinstance(tokens, np.ndarray) else list(tokens)
    try:
        line = " ".join(tokens)
    except TypeError:
        if set(map(type, tokens)) != {int}:
            for token in itertools.filterfalse(_is_word, tokens):
                raise TypeError(f"document {number} holds {_shown(token)}: give tokens as strings or whole numbers") from None
        tokens = list(map(str, tokens))
        line = " ".join(tokens)
    if exact and not (line.isprintable() and line.count(" ") == len(tokens) - 1 and all(tokens)):
        for token in tokens:
            if not re.fullmatch(r"[^\s\0]+", token, re.ASCII):
                raise ValueError(f"document {number} has the token {token!r:.40}, which is empty or holds white space: "
                                 "leave it out, or join its parts with _")
    return line


def _spell(texts: Texts, exact: bool) -> tuple[Iterator[Any], bool]:
    """Returns the documents, with token lists joined into strings, and whether they were token lists."""
    first, items = _peek(texts)
    if _is_token_list(first):
        return map(_join, items, itertools.count(1), itertools.repeat(exact)), True
    return items, False


def _encode_all(items: list[Any], before: int) -> list[bytes]:
    try:
        return list(map(str.encode, items))
    except (TypeError, UnicodeEncodeError):
        return [_utf8(item if type(item) is str else _text(item, number)) for number, item in enumerate(items, before + 1)]


def _batches(items: Iterator[Any]) -> Iterator[_Texts]:
    """Encodes strings. Each batch has as many as the last one's size suggests."""
    done = 0
    wanted = 16
    while batch := list(itertools.islice(items, wanted)):
        texts = _Texts(_encode_all(batch, done))
        done += len(batch)
        fitting = wanted * _BATCH_BYTES // (int(texts.size_array.sum()) + 1)
        wanted = min(fitting + 1, 8 * wanted, _BATCH_TEXTS)
        yield texts


def _gather(texts: Texts) -> _Texts:
    """Encodes all the documents at once."""
    return _Texts(_encode_all(list(_spell(texts, exact=False)[0]), 0))


def _records(items: Iterator[Any], columns: Mapping[str, Iterable[object]]) -> Iterator[str]:
    """Pairs strings with their ids and fields, as JSON Lines."""
    end = object()
    names = ["text", *columns]
    encode = json.JSONEncoder(ensure_ascii=False, default=_field).encode
    for name, column in columns.items():
        if isinstance(column, (str, bytes)) or not isinstance(column, Iterable):
            raise TypeError(f"give each document its {name}, in a list or a column, not {_shown(column)}")
    for number, row in enumerate(itertools.zip_longest(items, *columns.values(), fillvalue=end), 1):
        record = dict(zip(names, map(_plain, row)))
        for name, value in record.items():
            if value is end:
                raise ValueError(f"document {number} has no {name}: give as many of each as of the others")
        record["text"] = _text(record["text"], number)
        if "id" in record and not _is_word(record["id"]):
            raise TypeError(f"the id of document {number} is {_shown(record['id'])}: give strings or whole numbers")
        yield encode(record)


def _field(value: object) -> object:
    """Gives json what it can write of an array, a date or the like."""
    return value.tolist() if isinstance(value, (np.ndarray, np.number, np.bool_)) else str(value)


def _looks_like_path(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return os.path.exists(item) or _FILE_NAME.fullmatch(item) is not None


def _names_file(item: object) -> bool:
    """Whether an item is beyond doubt no text."""
    return isinstance(item, str) and _FILE_NAME.fullmatch(item) is not None and os.path.isfile(item)


def _are_paths(head: list[Any]) -> bool:
    """Tells file names from texts by the first few. A list of files may misspell some, and a text may spell a folder."""
    others = list(itertools.filterfalse(_looks_like_path, head))
    bare = all(isinstance(item, str) and re.fullmatch(r"[\w.-]+", item, re.ASCII) for item in others)
    return 2 * len(others) < len(head) + bare
