"""The Python side of ../compare/main.go, which describes the arguments and the output."""

import functools
import json
import sys
import time
from collections.abc import Callable

import lexspace


def mean(call: Callable[[], object], length: float) -> float:
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < length:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls * 1e6


def main(index: str, space: str, threads: str, word: str, gap: str, query: str, lines: str, *requests: str) -> None:
    m = lexspace.Models(index=index, space=space, threads=int(threads))
    words = lines.splitlines()
    calls: list[Callable[[], object]] = [
        lambda: m.vector(word),
        lambda: m.vectors(words),
        lambda: m.cosine(word, word),
        lambda: m.similar(word),
        lambda: m.expect(gap, model="ngram"),
        lambda: m.expect_vector(gap, model="ngram"),
        lambda: m.search(query),
    ]
    for operation, request in zip(requests[::2], requests[1::2]):
        calls.append(functools.partial(m.call, operation, **json.loads(request)))
    for line in sys.stdin:
        number, length = line.split()
        print(mean(calls[int(number)], float(length)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
