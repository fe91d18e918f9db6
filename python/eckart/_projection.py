"""What PCA and the truncated SVD share as transformers."""

from typing import Any

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from eckart._estimator import Estimator
from eckart._types import Array, Rows, Table


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """A model that maps rows to their coordinates along some components, and back."""

    components_: Array

    def transform(self, X: Table) -> Array:
        """The scores of X: its coordinates along the components."""
        return self._scores(X)

    def inverse_transform(self, X: Table) -> Array:
        """The rows that have these scores, in the original units."""
        expand = type(self)._expand
        return self._map_rows(expand, X, lambda: self.components_.shape[1:], are_features=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _scores(self, X: Table) -> Array:
        return self._map_rows(type(self)._project, X, lambda: (self._n_features_out,))

    def _project(self, rows: Rows, single: bool) -> Array:
        raise NotImplementedError

    def _expand(self, rows: Rows, single: bool) -> Array:
        raise NotImplementedError
