"""Train vectors with gensim, for `go run ./bench` and `go run ./bench/chart` to time.

usage: gensim_build.py CORPUS OUT THREADS [cbow|skipgram|fasttext]

cbow, the default, is Word2Vec with no setting changed. The others are skip-gram at 300 dimensions, without and
with character n-grams. The corpus is already split at white space, so gensim is spared the tokenising.
"""

import sys

from gensim.models import FastText, Word2Vec  # type: ignore[import-untyped]
from gensim.models.word2vec import LineSentence  # type: ignore[import-untyped]

SKIP_GRAM: dict[str, int] = {"sg": 1, "vector_size": 300}
MODELS: dict[str, tuple[type, dict[str, int]]] = {
    "cbow": (Word2Vec, {}),
    "skipgram": (Word2Vec, SKIP_GRAM),
    "fasttext": (FastText, SKIP_GRAM),
}


def main(corpus: str, out: str, threads: str, name: str = "cbow") -> None:
    kind, settings = MODELS[name]
    model = kind(LineSentence(corpus), workers=int(threads), **settings)
    model.wv.save_word2vec_format(out, binary=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
