"""The web page: static files that hold nothing of the catalog, and ask the public API for all."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from ...questions.walk import reachable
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
_IMPORT = re.compile(r'\bfrom "(\.[\w./]+\.js)";')


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    files = {
        file.relative_to(_FOLDER).as_posix(): (file.read_bytes(), _MEDIA_TYPES[file.suffix])
        for file in _FOLDER.rglob("*")
        if file.suffix in _MEDIA_TYPES
    }

    index = (_FOLDER / "index.html").read_text("utf-8")
    imports = {name: _imports(name, content) for name, (content, _) in files.items()}

    @router.api_route("/", methods=["GET", "HEAD"])
    async def page(view: str = "home") -> Response:
        html = index.replace("</head>", f"{_preloads(imports, view)}</head>")
        return Response(html, headers=_HEADERS, media_type="text/html")

    @router.api_route("/page/{name:path}", methods=["GET", "HEAD"])
    async def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, headers=_HEADERS, media_type=media_type)

    return router


def _imports(name: str, content: bytes) -> list[str]:
    found = _IMPORT.findall(content.decode())
    return [posixpath.normpath(posixpath.join(posixpath.dirname(name), each)) for each in found]


def _preloads(imports: Mapping[str, list[str]], view: str) -> str:
    """All the modules of the first view. A browser would find them a round trip at a time."""
    needed = reachable(imports.keys() & {"main.js", f"views/{view}.js"}, imports.__getitem__)
    return "".join(f'  <link rel="modulepreload" href="page/{each}">\n' for each in sorted(needed))
