"""Split Chinese with jieba's defaults, for `go run ./bench` to time and `go run ./bench/split` to compare.

usage: jieba_split.py CORPUS OUT

OUT gets the corpus's lines with spaces between their words. The seconds that splitting alone took, without
starting Python and loading the dictionary, go to standard error.
"""

import sys
import time

import jieba  # type: ignore[import-not-found,import-untyped,unused-ignore]


def main(corpus: str, out: str) -> None:
    jieba.initialize()
    with open(corpus, encoding="utf-8", newline="\n") as text:
        lines: list[str] = text.readlines()
    start = time.perf_counter()
    split = [" ".join(jieba.cut(line)) for line in lines]
    print(f"splitting took {time.perf_counter() - start:.2f} s", file=sys.stderr)
    with open(out, "w", encoding="utf-8", newline="\n") as file:
        file.writelines(split)


if __name__ == "__main__":
    main(*sys.argv[1:])
