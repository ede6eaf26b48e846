"""The web page: static files that hold nothing of the catalog, and ask the public API for all."""

from pathlib import Path

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from ...reports.drawing import STYLE_HASH

_FOLDER = Path(__file__).parent / "static"
# Not `mimetypes`, which on Windows reads the registry, and may call a script plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    f"style-src 'self' '{STYLE_HASH}'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # no text can become markup, but the server's drawing
    "trusted-types drawing",
)
_HEADERS = {"Content-Security-Policy": "; ".join(_POLICY), "Referrer-Policy": "no-referrer"}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    index = (_FOLDER / "index.html").read_bytes()
    files = {
        file.relative_to(_FOLDER).as_posix(): (file.read_bytes(), _MEDIA_TYPES[file.suffix])
        for file in _FOLDER.rglob("*")
        if file.suffix in _MEDIA_TYPES
    }

    @router.api_route("/", methods=["GET", "HEAD"])
    async def page() -> Response:
        return Response(index, headers=_HEADERS, media_type="text/html")

    @router.api_route("/page/{name:path}", methods=["GET", "HEAD"])
    async def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, headers=_HEADERS, media_type=media_type)

    return router
