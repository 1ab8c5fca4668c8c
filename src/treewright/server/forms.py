"""A request's parameters, from its query and its form.

Starlette's own parser reads UTF-8 that is not percent-encoded, as `curl --data` sends it, as
Latin-1, and writes uploads to disk.
"""

from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from python_multipart import create_form_parser
from python_multipart.exceptions import FormParserError

from treewright.errors import InputError
from treewright.formats.source import decoded

LARGEST_REQUEST = 4 << 20  # bytes, as in UDPipe 2
_MOST_FIELDS = 100
_REPEATED_PARAMETER = "the parameter {name!r} has several values; send one in each request"

Parameters = dict[str, str]


async def parameters_of(request: Request) -> Parameters:
    fields = _urlencoded(request.scope["query_string"])
    if body := await _body_of(request):
        kind = request.headers.get("content-type", "")
        if kind.lower().startswith("multipart/form-data"):
            fields += _multipart(body, kind)
        elif kind.lower().startswith("application/x-www-form-urlencoded"):
            fields += _urlencoded(body)
        else:
            raise InputError(
                "send the parameters in the query, or as a urlencoded or multipart form"
            )
    values: dict[str, bytes] = {}
    for name, value in fields:
        if name in values and (name == "data" or value != values[name]):
            raise InputError(_REPEATED_PARAMETER.format(name=name))
        values[name] = value
    return {name: "".join(decoded([value], name)) for name, value in values.items()}


async def _body_of(request: Request) -> bytes:
    body, stated = bytearray(), int(request.headers.get("content-length", 0))
    if stated <= LARGEST_REQUEST:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_REQUEST:
                break
    if max(stated, len(body)) > LARGEST_REQUEST:
        raise HTTPException(
            413, f"the request is over {LARGEST_REQUEST >> 20} MiB; send it in parts"
        )
    return bytes(body)


def _urlencoded(data: bytes) -> list[tuple[str, bytes]]:
    """Latin-1 carries any bytes through."""
    try:
        pairs = parse_qsl(
            data.decode("latin-1"), True, encoding="latin-1", max_num_fields=_MOST_FIELDS
        )
    except ValueError:
        raise InputError(f"the form has over {_MOST_FIELDS} fields; write each & as %26") from None
    return [(name, value.encode("latin-1")) for name, value in pairs]


def _multipart(body: bytes, kind: str) -> list[tuple[str, bytes]]:
    fields: list[tuple[str, bytes]] = []
    ends = []

    def add(part: Any) -> None:
        value = part.file_object.getvalue() if hasattr(part, "file_object") else part.value
        name = (part.field_name or b"").decode("latin-1")
        if (part.content_type or "").lower().startswith("multipart/"):  # curl -F data=@a,b
            raise InputError(_REPEATED_PARAMETER.format(name=name))
        fields.append((name, value or b""))
        if len(fields) > _MOST_FIELDS:
            raise InputError(f"the form has over {_MOST_FIELDS} fields")

    try:
        in_memory = {"MAX_MEMORY_FILE_SIZE": LARGEST_REQUEST}
        parser = create_form_parser({"Content-Type": kind.encode("latin-1")}, add, add, in_memory)
        parser.on_end = lambda: ends.append(True)
        parser.write(body)
    except (FormParserError, ValueError) as error:
        raise InputError(f"the multipart form is malformed ({error})") from None
    if not ends:
        raise InputError("the multipart form ends too soon")
    return fields
