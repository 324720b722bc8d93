"""Turns a message's bytes into plain dicts, lists and arrays, whatever its encoding."""

import json
import re
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from typing import Any

from ...errors import error_summary
from .index import Channel

Message = dict[str, Any]
Decoder = Callable[[memoryview], Message]

TYPE_NAME = re.compile(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)
IDL_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)  # includes and their guards, which the library refuses


class UndecodableError(Exception):
    pass


@lru_cache(256)
def decoder_for(channel: Channel) -> Decoder:
    """Both this and the returned decoder raise UndecodableError, whose text is the reason."""
    makers = {"cdr": _ros, "ros1": _ros, "protobuf": _protobuf, "json": _json}
    if channel.encoding not in makers:
        raise UndecodableError(f"its encoding, {channel.encoding[:40]!r}, is not read")
    try:
        decode = makers[channel.encoding](channel)
    except UndecodableError:
        raise
    except Exception as error:  # each library's parser fails in its own way
        raise UndecodableError(f"its definition cannot be read ({error_summary(error)})") from error

    def guarded(data: memoryview) -> Message:
        try:
            message = decode(data)
        except Exception as error:
            raise UndecodableError(f"a message does not fit its type ({error_summary(error)})") from error
        return message if isinstance(message, dict) else {"data": message}

    return guarded


def _json(_: Channel) -> Callable[[memoryview], Any]:
    return lambda data: json.loads(bytes(data))


def _protobuf(channel: Channel) -> Callable[[memoryview], Any]:
    from mcap.records import Schema
    from mcap_protobuf.decoder import DecoderFactory

    schema = Schema(id=1, name=channel.kind, encoding=channel.definition_encoding, data=channel.definition)
    if (decode := DecoderFactory().decoder_for("protobuf", schema)) is None:
        raise UndecodableError("the log holds no definition of it")
    return lambda data: _of_protobuf(decode(bytes(data)))


def _of_protobuf(value: Any) -> Any:
    if hasattr(value, "DESCRIPTOR"):
        sent = (each for each in value.DESCRIPTOR.fields if not each.has_presence or value.HasField(each.name))
        return {each.name: _of_protobuf(getattr(value, each.name)) for each in sent}
    if isinstance(value, int | float | str | bytes):
        return value
    if hasattr(value, "keys"):
        return {str(key): _of_protobuf(value[key]) for key in value}
    return list(map(_of_protobuf, value))


def _ros(channel: Channel) -> Callable[[memoryview], Any]:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    kind = channel.kind if channel.kind.count("/") > 1 else channel.kind.replace("/", "/msg/")
    if not (text := channel.definition.decode(errors="replace")).strip():
        store = _standard_types(is_ros1=channel.encoding == "ros1")
    else:
        if channel.definition_encoding.endswith("idl"):
            types = _with_included(_idl_types(IDL_DIRECTIVE.sub("", text)))
        else:
            types = get_types_from_msg(text, kind)
        # The library writes Python from these, so only plain names may reach it, and no constant.
        names = [*types, *(name for _, members in types.values() for name, _ in members)]
        if not all(map(TYPE_NAME.fullmatch, names)):
            raise UndecodableError("its definition has a name that ROS does not allow")
        store = get_typestore(Stores.EMPTY)
        store.register({name: ([], members) for name, (_, members) in types.items() if name not in store.types})
    if kind not in store.types:
        raise UndecodableError("the log holds no definition of it, and it is not a standard type")
    decode = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr
    return lambda data: _of_ros(decode(data, kind))


def _idl_types(text: str) -> dict[str, Any]:
    from rosbags.typesys import get_types_from_idl

    parts = filter(str.strip, IDL_SEPARATOR.split(text))
    return {name: each for part in parts for name, each in get_types_from_idl(part).items()}


def _with_included(types: dict[str, Any]) -> dict[str, Any]:
    """Adds the standard types that a definition uses but does not hold."""
    pending: list[Any] = [members for _, members in types.values()]
    while pending:
        item = pending.pop()  # a member's type is nested tuples, with a name wherever it is another message
        if isinstance(item, list | tuple):
            pending += item
        elif "/" in str(item) and item not in types and item in (standard := _standard_types(is_ros1=False).fielddefs):
            types[item] = standard[item]
            pending.append(standard[item][1])
    return types


@lru_cache(256)
def needs_preprocessing(channel: Channel) -> bool:
    """Returns whether the definition is IDL that the library refuses as it stands. Release 0.2.0 lost such channels."""
    text = channel.definition.decode(errors="replace")
    if not (channel.definition_encoding.endswith("idl") and IDL_DIRECTIVE.search(text)):
        return False
    try:
        _idl_types(text)
    except Exception:  # noqa: BLE001 (the library's parser fails in many ways)
        return True
    return False


@cache
def _standard_types(*, is_ros1: bool) -> Any:
    from rosbags.typesys import Stores, get_typestore

    # Bags without definitions are from Humble or before.
    return get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)


@lru_cache(1024)
def _members(kind: type) -> list[str] | None:
    return [each.name for each in fields(kind) if each.name != "__msgtype__"] if is_dataclass(kind) else None


def _of_ros(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_of_ros, value))
    kind: type = type(value)
    names = _members(kind)
    return value if names is None else {name: _of_ros(getattr(value, name)) for name in names}
