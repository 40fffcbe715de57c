"""Time the ten neighbours of every word by FAISS's HNSW, its build included, at a recall of 0.95.

    lexspace export X.space -o X.npy --format npy
    python bench/peers/faiss_thesaurus.py X.npy

It does the work of `go run ./bench/thesaurus X.space`. The breadth of the search is the least that reaches the recall on a sample, and
finding it is not timed. Nor are loading and normalising. The search's time is scaled up from --queries words, spread evenly.
"""

import argparse
import time

import faiss  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

TOP = 10
SAMPLE = 1000
RECALL = 0.95


def spread(rows: int, count: int) -> NDArray[np.int64]:
    """Return about so many row numbers, evenly spaced."""
    stride = max(1, rows // count)
    return np.arange(stride // 2, rows, stride, dtype=np.int64)


def recall(cosines: NDArray[np.float32], found: NDArray[np.int64], asked: NDArray[np.int64], least: NDArray[np.float32]) -> float:
    """Return the share of the true neighbours found, given the cosine of each query's last. A tie is as good."""
    reached = (cosines >= least[:, None] - 1e-6) & (found != asked[:, None])
    return float(np.minimum(reached.sum(axis=1), TOP).mean() / TOP)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vectors", help="an npy file")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--links", type=int, default=32, help="HNSW's M")
    parser.add_argument("--construction", type=int, default=40, help="HNSW's efConstruction")
    parser.add_argument("--queries", type=int, default=10000, help="how many words' searches are timed")
    args = parser.parse_args()
    faiss.omp_set_num_threads(args.threads)
    units: NDArray[np.float32] = np.load(args.vectors)
    faiss.normalize_L2(units)
    sample = spread(len(units), SAMPLE)
    true, _ = faiss.knn(units[sample], units, TOP + 1, metric=faiss.METRIC_INNER_PRODUCT)

    start = time.perf_counter()
    index = faiss.IndexHNSWFlat(units.shape[1], args.links, faiss.METRIC_INNER_PRODUCT)
    index.hnsw.efConstruction = args.construction
    index.add(units)
    build = time.perf_counter() - start
    print(f"words\t{len(units)}\nbuild, seconds\t{build:.1f}", flush=True)

    breadth = TOP + 1
    while True:
        index.hnsw.efSearch = breadth
        cosines, found = index.search(units[sample], TOP + 1)
        reached = recall(cosines, found, sample, true[:, -1])
        if reached >= RECALL or breadth > 10000:
            break
        breadth += breadth // 4
    queries = units[spread(len(units), args.queries)]
    start = time.perf_counter()
    index.search(queries, TOP + 1)
    search = (time.perf_counter() - start) * len(units) / len(queries)
    print(f"efSearch\t{breadth}\nrecall\t{reached:.3f}\nsearch, seconds\t{search:.1f}\nseconds\t{build + search:.1f}")


if __name__ == "__main__":
    main()
