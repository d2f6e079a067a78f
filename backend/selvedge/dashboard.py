"""Serves the built dashboard."""

import gzip
import mimetypes
import re
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
COMPRESSIBLE = {".css", ".html", ".js", ".svg"}
# No name starts with a dot or holds a slash, which leaves no way out of the folder.
FILE_NAME = re.compile(r"(assets/)?\w[\w.-]{0,200}", re.ASCII)


def _policy() -> str:
    previews = settings.PREVIEW_DOMAIN
    return f"{POLICY}; frame-src {previews.origin('*')}" if previews else POLICY


@lru_cache(maxsize=1024)
def _compressed(file: Path, modified: int) -> bytes:
    return gzip.compress(file.read_bytes())


@require_safe
def dashboard(request: HttpRequest, path: str) -> HttpResponse:
    """Any path that is no file gets index.html, whose router takes it from there."""
    root = settings.DASHBOARD_DIR
    is_hashed = path.startswith("assets/")
    is_file = FILE_NAME.fullmatch(path) and (root / path).is_file()
    file = root / (path if is_file else "index.html")
    if not is_file and not file.is_file():
        return HttpResponseNotFound("The dashboard is not built.", content_type="text/plain")
    if not is_file and is_hashed:
        return HttpResponseNotFound("Not found.", content_type="text/plain")
    headers = {
        "Content-Type": mimetypes.guess_type(file.name)[0] or "application/octet-stream",
        "Cache-Control": "public, max-age=31536000, immutable" if is_hashed else "no-cache",
        "Content-Security-Policy": _policy(),
        "Vary": "Accept-Encoding",
    }
    if file.suffix in COMPRESSIBLE and "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_compressed(file, file.stat().st_mtime_ns), headers={**headers, "Content-Encoding": "gzip"})
    return HttpResponse(file.read_bytes(), headers=headers)
