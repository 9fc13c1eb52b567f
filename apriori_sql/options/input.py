"""The options that every call has, which control how baskets are read from a source.

The functions at the end format options as Python code, for error messages and reports.
"""

import dataclasses
import difflib
import os
from collections.abc import Mapping
from typing import Any, Literal, Self

from apriori_sql.errors import OptionError
from apriori_sql.measures import IMPLIED_BY_OPTION, NULL_MODEL_MEASURE_NAMES, RESULT_COLUMNS
from apriori_sql.options.value_types import (
    BINS,
    CHARACTER,
    COLUMN,
    COLUMN_LIST,
    CUSTOMER,
    ENCODING,
    FLAG,
    ITEM_LIST,
    NAME,
    NULL_MODEL,
    POSITIVE_INTEGER,
    SOURCE,
    SQL_EXPRESSION,
    Bins,
    DefaultString,
    build_choice_type,
    build_integer_type,
    declare_option,
    parse_group_entry,
)

# Options whose value is a column of item attributes, in the source or in the catalog.
ATTRIBUTE_OPTIONS = ("label", "across", "within")
# A macro cannot look up column names, so the syntax of `label` marks it as an expression.
LABEL_EXPRESSION_PATTERN = r"""(?is)\w[(\[]|\|\||::| [*+] |^\s*(\(|"|case\s.*\send\s*$)"""
# Options whose value is a list of items.
ITEM_OPTIONS = ("exclude", "containing", "antecedent_in", "consequent_in")
# Options whose value is another source.
TABLE_OPTIONS = ("taxonomy", "catalog")
TAXONOMY_OPTIONS = ("taxonomy", "taxonomy_encoding")

NULL_MODEL_DESCRIPTION = (
    "What chance means. Default: basket_size, or independence for the table layout and target."
)
_LAYOUTS_BY_OPTION = {
    "item": ("long", "baskets"),
    "columns": ("baskets", "onehot", "table"),
    "bins": ("table",),
    "separator": ("baskets",),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How to read baskets from a source."""

    tid: tuple[str, ...] = declare_option(
        COLUMN_LIST, "The column or columns that identify a basket.", ()
    )
    item: str | None = declare_option(COLUMN, "The column that contains the items.")
    layout: str = declare_option(
        build_choice_type("long", "baskets", "onehot", "table"),
        "How the source represents baskets and items.",
        DefaultString("long"),
    )
    where: str | None = declare_option(SQL_EXPRESSION, "A SQL predicate that filters source rows.")
    columns: tuple[str, ...] = declare_option(
        COLUMN_LIST, "The item columns of the baskets, onehot or table layout.", ()
    )
    bins: Mapping[str, Bins] | None = declare_option(
        BINS, "The bin count or bin edges for numeric columns of the table layout."
    )
    separator: str | None = declare_option(CHARACTER, "The separator between items in one field.")
    ignore_case: bool = declare_option(FLAG, "Convert items and categories to lower case.", False)
    delimiter: str | None = declare_option(CHARACTER, "The field delimiter of a text file.")
    encoding: str | None = declare_option(ENCODING, "The encoding of a text file, if not UTF-8.")
    decimal: str = declare_option(
        build_choice_type(".", ","), "The decimal separator of a text file.", "."
    )
    skip: int = declare_option(
        build_integer_type(0), "The number of lines to skip at the start of a file.", 0
    )
    sheet: str | None = declare_option(NAME, "The worksheet to read from a workbook.")
    by: tuple[str, ...] = declare_option(
        COLUMN_LIST, "Columns or NAME=SQL to group by; each group is processed separately.", ()
    )
    exclude: tuple[str, ...] | None = declare_option(ITEM_LIST, "Items to ignore.")
    max_basket_size: int | None = declare_option(
        POSITIVE_INTEGER, "Ignore baskets with more than this number of items."
    )
    taxonomy: Any = declare_option(SOURCE, "A table of items and their ancestors, nearest first.")
    taxonomy_encoding: str | None = declare_option(
        ENCODING, "The encoding of the taxonomy file, if not UTF-8."
    )
    weight: str | None = declare_option(
        SQL_EXPRESSION, "A SQL expression for the number of times that a basket is counted."
    )
    catalog: Any = declare_option(
        SOURCE, "A table whose columns the options may use, as if left-joined."
    )
    catalog_key: str | None = declare_option(
        COLUMN, "The column that joins the catalog to the source, or SOURCE_COLUMN=CATALOG_COLUMN."
    )
    catalog_encoding: str | None = declare_option(
        ENCODING, "The encoding of the catalog file, if not UTF-8."
    )
    label: str | None = declare_option(
        SQL_EXPRESSION, "A column or SQL expression for the display name of an item."
    )

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        """Validate and normalize the keyword arguments of a call. None selects the default."""
        fields = {field.name: field for field in dataclasses.fields(cls)}
        for name in arguments.keys() - fields.keys():
            if close_matches := difflib.get_close_matches(name, fields, n=1):
                raise OptionError(f"Unknown option {name!r}; did you mean `{close_matches[0]}`?")
            raise OptionError(f"Unknown option {name!r}. Valid options: {', '.join(fields)}.")
        return cls(
            **{
                name: fields[name].metadata["value_type"].validate(name, value)
                for name, value in _normalize_item_argument(arguments).items()
                if value is not None
            }
        )

    def __post_init__(self) -> None:
        self.check_group_names(*RESULT_COLUMNS)
        self._check_layout()
        for name in self._get_set_options("catalog_key", "catalog_encoding", "taxonomy_encoding"):
            table_option = name.partition("_")[0]
            if getattr(self, table_option) is None:
                raise OptionError(f"`{name}` requires `{table_option}`.")

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The columns of a text file that are exempt from type inference."""
        return (*(self.tid or ["tid"]), self.item or "item")

    @property
    def customer_column(self) -> str | None:
        """The column that `customer` names, for the calls that have that option."""
        return getattr(self, "customer", None) or None

    @property
    def uses_null_model(self) -> bool:
        """Whether the call tests significance or computes a measure from the null model."""
        return bool(set(self.measure_names) & set(NULL_MODEL_MEASURE_NAMES))

    @property
    def infers_customer(self) -> bool:
        """Whether the call would use a customer column although `customer` is not passed."""
        return False

    @property
    def attributes(self) -> dict[str, str]:
        """The column name for each of the `ATTRIBUTE_OPTIONS` that is set."""
        return self._get_set_options(*ATTRIBUTE_OPTIONS)

    @property
    def measure_names(self) -> tuple[str, ...]:
        """The measures listed in `measures`, followed by those that a threshold implies."""
        thresholds = self._get_set_options(*IMPLIED_BY_OPTION)
        implied_names = (IMPLIED_BY_OPTION[threshold] for threshold in thresholds)
        return tuple(dict.fromkeys([*getattr(self, "measures", ()), *implied_names]))

    @property
    def expressions(self) -> dict[str, str]:
        """The options that are set to a SQL expression over the source's columns."""
        return self._get_set_options("where", "weight", "value")

    @property
    def reads_order(self) -> bool:
        """Whether each item needs a `time`. For an element of a list, that is its position."""
        return False

    @property
    def group_names(self) -> tuple[str, ...]:
        """The result column name for each entry of `by`."""
        return tuple(parse_group_entry(entry)[0] for entry in self.by)

    def check_group_names(self, *result_columns: str) -> None:
        """Raise `OptionError` if a name in `by` collides with one of `result_columns`."""
        for name in self.group_names:
            if name.lower() in result_columns:
                raise OptionError(
                    f"The `by` column {name!r} is named like a result column; rename it."
                )

    def _check_layout(self) -> None:
        if self.layout != "long":
            source_attributes = self.attributes if self.catalog is None else ()
            for name in self._get_set_options("value", *source_attributes):
                hint = "" if name == "value" else " Alternatively, set `catalog`."
                raise OptionError(
                    f"`{name}` needs a row per item, so `layout` must be long, "
                    f"not {self.layout}.{hint}"
                )
        if self.item and self.columns:
            raise OptionError("`item` and `columns` are mutually exclusive; set only one.")
        for name, layouts in _LAYOUTS_BY_OPTION.items():
            if getattr(self, name) and self.layout not in layouts:
                raise OptionError(
                    f"`{name}` has no meaning in the {self.layout} layout; "
                    f"it requires `layout` {' or '.join(layouts)}."
                )

    def _get_set_options(self, *names: str) -> dict[str, Any]:
        """Return the options in `names` that this class declares and that are not None."""
        return {name: value for name in names if (value := getattr(self, name, None)) is not None}


@dataclasses.dataclass(frozen=True, kw_only=True)
class AssociationOptions(InputOptions):
    """The options of every call that finds associations between items."""

    across: str | None = declare_option(
        COLUMN, "The items of a result must have distinct values in this column."
    )
    within: str | None = declare_option(
        COLUMN, "The items of a result must have the same value in this column."
    )
    customer: str | Literal[False] | None = declare_option(
        CUSTOMER, "The column that identifies the customer of a basket. Default: inferred."
    )
    null_model: str | None = declare_option(NULL_MODEL, NULL_MODEL_DESCRIPTION)


def _normalize_item_argument(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Rewrite a list in `item`: several columns are shorthand for the baskets layout."""
    if not isinstance(arguments.get("item"), list | tuple):
        return dict(arguments)
    item_columns = COLUMN_LIST.validate("item", arguments["item"])
    if len(item_columns) < 2:
        return {**arguments, "item": item_columns[0] if item_columns else None}
    if arguments.get("layout") not in (None, "baskets") or arguments.get("columns"):
        raise OptionError(
            "`item` accepts several columns only with `layout` baskets and without `columns`."
        )
    return {**arguments, "item": None, "columns": item_columns, "layout": "baskets"}


def get_non_default_options(options: InputOptions) -> dict[str, Any]:
    return {
        field.name: value
        for field in dataclasses.fields(options)
        if (value := getattr(options, field.name)) is not field.default
        # A table may be a data frame, for which `!=` is element-wise.
        and (field.name in TABLE_OPTIONS or value != field.default)
    }


def format_keyword_arguments(options: Mapping[str, Any]) -> list[str]:
    """Return `name=value` in Python syntax for each option."""
    return [
        f"{name}={format_source_argument(value, name)}"
        if name in TABLE_OPTIONS
        else f"{name}={format_option_value(value)}"
        for name, value in options.items()
    ]


def format_source_argument(source: object, variable_name: str) -> str:
    """Return a string literal for a table name or path, and `variable_name` for other sources."""
    return repr(os.fspath(source)) if isinstance(source, str | os.PathLike) else variable_name


def format_option_value(value: object) -> str:
    """Return `value` in Python syntax. A tuple is formatted as a list, or as its only element."""
    if type(value) is tuple:
        return repr(value[0] if len(value) == 1 else list(value))
    return repr(value)
