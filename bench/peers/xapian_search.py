"""Index and search with Xapian, by the same BM25 as `search --plain --stem english`, for `go run ./bench/search`.

usage: xapian_search.py DATABASE index DOCUMENTS
       xapian_search.py DATABASE search QUERIES

Both files have an item a line. A search prints a TREC run of ten hits for each query.
"""

import sys
from collections.abc import Iterable

import xapian  # type: ignore[import-not-found,import-untyped,unused-ignore]


def index(path: str, lines: Iterable[str]) -> None:
    database = xapian.WritableDatabase(path, xapian.DB_CREATE_OR_OVERWRITE)
    terms = xapian.TermGenerator()
    terms.set_stemmer(xapian.Stem("english"))
    terms.set_stemming_strategy(terms.STEM_ALL)
    for line in lines:
        document = xapian.Document()
        terms.set_document(document)
        terms.index_text_without_positions(line)
        database.add_document(document)
    database.close()


def search(path: str, lines: Iterable[str]) -> None:
    enquire = xapian.Enquire(xapian.Database(path))
    enquire.set_weighting_scheme(xapian.BM25Weight(1.2, 0, 1, 0.75, 0))
    terms = xapian.TermGenerator()  # a QueryParser would take hyphens for phrases
    terms.set_stemmer(xapian.Stem("english"))
    terms.set_stemming_strategy(terms.STEM_ALL)
    for number, line in enumerate(lines, 1):
        query = xapian.Document()
        terms.set_document(query)
        terms.index_text_without_positions(line)
        enquire.set_query(xapian.Query(xapian.Query.OP_OR, [xapian.Query(t.term, t.wdf) for t in query.termlist()]))
        for hit in enquire.get_mset(0, 10):
            print(number, "Q0", hit.docid, hit.rank + 1, hit.weight, "xapian")


if __name__ == "__main__":
    with open(sys.argv[3], encoding="utf-8", newline="\n") as file:
        {"index": index, "search": search}[sys.argv[2]](sys.argv[1], file)
