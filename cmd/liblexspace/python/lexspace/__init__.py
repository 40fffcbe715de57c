"""Word meaning from raw text: vectors for words and texts, in NumPy arrays.

    space = lexspace.train(texts)
    space.most_similar(positive=["king", "woman"], negative=["man"])
    rows = space.embed(texts)

Models opens indexes too, for search, gaps and senses. The C library is loaded on first use, from
LEXSPACE_LIBRARY or else from beside this file. Calls release the interpreter's lock, and threads may share models.
"""

# `make lib` joins these modules into one file, by dropping their relative imports. So each of those stays on one line.
from ._build import build_index, build_space, export_vectors, import_vectors, merge, train_senses
from ._library import BadRequest, Error, Progress, Status, UnknownWord
from ._models import Hits, Models, Pairs, Ranking, tokenize
from ._space import Space, load, train

__all__ = ["BadRequest", "Error", "Hits", "Models", "Pairs", "Progress", "Ranking", "Space", "Status", "UnknownWord",
           "build_index", "build_space", "export_vectors", "import_vectors", "load", "merge",
           "tokenize", "train", "train_senses"]
