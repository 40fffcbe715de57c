"""Time lexspace's embed beside a loop over gensim's get_mean_vector, with the same word vectors.

usage: gensim_embed.py SPACE TEXTS THREADS

TEXTS has a raw sentence on each line. gensim gets them already split and known to have a word, so it is spared the tokenising.
lexspace remembers the words that it has met, so it is timed both on a space that was just opened and on one in use.
"""

import statistics
import sys
import time
from collections.abc import Callable

from gensim.models import KeyedVectors  # type: ignore[import-untyped]

import lexspace

ROUNDS = 5
GENSIM_TEXTS = 20_000  # in a round; its pace does not depend on their number


def pace(call: Callable[[], object], texts: int) -> float:
    start = time.perf_counter()
    call()
    return texts / (time.perf_counter() - start)


def main(path: str, texts_path: str, threads: str) -> None:
    with open(texts_path, encoding="utf-8") as file:
        texts = file.read().splitlines()
    space = lexspace.load(path)
    peer = KeyedVectors(space.vector_size)
    peer.add_vectors(space.index_to_key, space.vectors)
    split = list(filter(None, map(space.tokenize, texts[:GENSIM_TEXTS])))
    paces: dict[str, list[float]] = {"gensim": [], "lexspace, just opened": [], "lexspace, in use": []}
    for _ in range(ROUNDS):
        paces["gensim"].append(pace(lambda: [peer.get_mean_vector(words) for words in split], len(split)))
        with lexspace.load(path, threads=int(threads)) as opened:
            for name in ("lexspace, just opened", "lexspace, in use"):
                paces[name].append(pace(lambda: opened.embed(texts), len(texts)))
    print("texts a second\tspeed\tprogram")
    for name, rounds in paces.items():
        median = statistics.median(rounds)
        print(f"{median:.0f}\t{median / statistics.median(paces['gensim']):.1f}×\t{name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
