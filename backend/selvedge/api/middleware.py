from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def conventions(get_response: Handler) -> Handler:
    """What holds for every request. One synchronous layer, because under ASGI each of Django's costs thread hops."""

    def handle(request: HttpRequest) -> HttpResponse:
        request.get_host()  # refuses a host that is not ours
        request.path_info = request.path_info.rstrip("/") or "/"
        response = get_response(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if not response.streaming:
            response.headers.setdefault("Content-Length", str(len(response.content)))
        return response

    return handle
