"""Text vectors as a step of a scikit-learn pipeline. Only this module needs scikit-learn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin  # type: ignore[import-untyped, import-not-found, unused-ignore]
from sklearn.utils.validation import check_is_fitted  # type: ignore[import-untyped, import-not-found, unused-ignore]

from ._library import Floats, Path
from ._space import Space, load, train
from ._texts import Texts, _iterate


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into rows, by a space or its path. Without one, fit() learns a space from its texts.

    dims, window, min_count and any other settings go to lexspace.train.
    """

    def __init__(self, space: Space | Path | None = None, *, dims: int | None = None, window: int | None = None,
                 min_count: int | None = None, settings: dict[str, Any] | None = None) -> None:
        self.space = space
        self.dims = dims
        self.window = window
        self.min_count = min_count
        self.settings = settings

    def fit(self, X: Texts, y: object = None) -> "TextVectorizer":
        named = {"dims": self.dims, "window": self.window, "min_count": self.min_count}
        settings: dict[str, Any] = (self.settings or {}) | {name: value for name, value in named.items() if value is not None}
        if self.space is None:
            self.space_ = train(_iterate(X), **settings)
        elif settings:
            raise ValueError(f"a given space is not trained, so leave out {', '.join(settings)}")
        else:
            self.space_ = self.space if isinstance(self.space, Space) else load(self.space)
        return self

    def transform(self, X: Texts) -> Floats:
        check_is_fitted(self)
        if isinstance(X, str):
            raise TypeError("give a list of texts, not one string")
        return self.space_.embed(X)

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        texts = list(X) if isinstance(X, Iterator) else X  # they are read twice
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"lexspace{dim}" for dim in range(self.space_.vector_size)], object)
