"""How the columns of a file became features, so that later files can be read the same way."""

from __future__ import annotations

from typing import NamedTuple


class Column(NamedTuple):
    name: str
    position: int  # in the file, from 0
    categories: tuple[str, ...] | None = None  # of a text column: one feature each
    fill: float | None = None  # stands in for a missing number

    @property
    def feature_names(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={category}" for category in self.categories]


class Schema(NamedTuple):
    format: str  # "csv" or "svmlight"
    columns: tuple[Column, ...] = ()
    label: Column | None = None
    file_width: int = 0  # all columns, used or not
    has_header: bool = False
    fills_missing: bool = False
    first_index: int = 1  # of an svmlight file
    spellings: tuple[str, ...] = ()  # labels such as +1, which as numbers would print otherwise

    @property
    def feature_names(self) -> list[str]:
        return [name for column in self.columns for name in column.feature_names]

    @property
    def names_matter(self) -> bool:
        """Whether the feature names say more than the position of a column."""
        return self.has_header or any(column.categories for column in self.columns)
