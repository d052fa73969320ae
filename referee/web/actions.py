"""Hands a request from the page to the method that carries it out, once its fields have been checked."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_type_hints

import pydantic

from referee.base.errors import InputError, quote
from referee.base.language import tr

_STRICT = pydantic.ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True)


def perform(targets: Iterable[object], action: str, fields: Mapping[str, Any]) -> None:
    """Calls the first `do_ACTION` that one of `targets` has."""
    method = next((found for target in targets if (found := getattr(target, f"do_{action}", None))), None)
    if method is None:
        raise InputError(tr("{action} cannot be done on this screen.", action=quote(action)))
    try:
        checked = _model(method.__func__).model_validate(fields)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            tr(
                "{field} in {action}: {cause}.",
                field=quote(".".join(map(str, fault["loc"]))),
                action=quote(action),
                cause=fault["msg"],
            )
        ) from None
    method(**dict(checked))


@functools.cache
def _model(function: Callable[..., None]) -> type[pydantic.BaseModel]:
    types = get_type_hints(function)
    parameters = list(inspect.signature(function).parameters.values())[1:]
    fields: dict[str, Any] = {
        each.name: (types[each.name], ... if each.default is each.empty else each.default) for each in parameters
    }
    return pydantic.create_model(function.__name__, __config__=_STRICT, **fields)
