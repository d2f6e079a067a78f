"""Single requests that no rule minds but for what a test puts into them."""

from urllib.parse import urlencode

from tests.edge.agreement.generator import BROWSERS, Request


def get(path="/", query="", **headers):
    return Request(0, False, "", path=path, query=query, headers={"User-Agent": BROWSERS[0], "Accept": "*/*"} | headers)


def send(kind, body, path="/", method="POST", **headers):
    request = get(path, **{"Content-Type": kind}, **headers)
    request.method, request.body = method, body.encode()
    return request


def form(path, fields, **headers):
    return send("application/x-www-form-urlencoded", urlencode(fields), path, **headers)


def part(disposition, content="x"):
    body = f"------Boundary\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n------Boundary--\r\n"
    return send("multipart/form-data; boundary=----Boundary", body)
