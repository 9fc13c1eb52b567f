"""The type annotations of the public API agree with the option declarations."""

import dataclasses
import inspect
import typing

import duckdb
import pytest

import apriori_sql

PUBLIC_OBJECTS = [vars(apriori_sql)[name] for name in apriori_sql.__all__]
PUBLIC_FUNCTIONS = list(filter(inspect.isfunction, PUBLIC_OBJECTS))
FUNCTIONS_WITH_OPTIONS = [function for function in PUBLIC_FUNCTIONS if hasattr(function, "options")]


@pytest.mark.parametrize("function", FUNCTIONS_WITH_OPTIONS, ids=lambda function: function.__name__)
def test_typed_keywords_match_the_option_fields(function):
    [keywords] = typing.get_args(function.__annotations__["options"])
    hints = typing.get_type_hints(keywords)
    fields = {field.name: field for field in dataclasses.fields(function.options)}
    assert hints.keys() == fields.keys()
    for name, hint in hints.items():
        literals = [
            member
            for member in typing.get_args(hint)
            if typing.get_origin(member) is typing.Literal
        ]
        choices = (fields[name].metadata["value_type"].metavar or "").split("|")
        if literals or (len(choices) > 1 and name != "bins"):
            assert list(typing.get_args(literals[0])) == choices


def test_only_connect_and_keep_have_no_options():
    functions = set(PUBLIC_FUNCTIONS) - set(FUNCTIONS_WITH_OPTIONS)
    assert {function.__name__ for function in functions} == {"connect", "keep"}


def test_every_public_annotation_can_be_evaluated():
    members = [
        member.fget if isinstance(member, property) else member
        for public_class in filter(inspect.isclass, PUBLIC_OBJECTS)
        for name, member in inspect.getmembers(public_class)
        if not name.startswith("_")
    ]
    functions = PUBLIC_FUNCTIONS + list(filter(inspect.isfunction, members))
    hints = [typing.get_type_hints(function) for function in functions]
    assert {"return": duckdb.DuckDBPyRelation} in hints
