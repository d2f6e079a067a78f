"""Lets random tokens in cookies pass. The Core Rule Set alone stops about one in a thousand, and with it the session.

Each shape is spared only the few rules that chance trips, since an attack on another rule could take that shape too.
"""

from selvedge.contract.managed_pb2 import Selector

# Base64, perhaps percent-encoded, and perhaps in several pieces as Rails joins them. A piece that ends in `/onXy=`
# looks like an event handler, but no script fits after the `=`.
BASE64 = rb"\A(?:[\w+/-]|%2[bf]){20,}(?:(?:=|%3d){1,2}--(?:[\w+/-]|%2[bf]){16,})*(?:=|%3d){0,2}\z"
# Without `+` and `/`, which stand for a space and a folder, and perhaps in several pieces as in a JWT. `6--Gc` looks
# like a number and an SQL comment.
URL_SAFE = rb"\A[\w-]{20,}(?:\.[\w-]{20,})*={0,2}\z"

SHAPES = {930120: URL_SAFE, 932140: BASE64, 941100: BASE64, 941120: BASE64, 942100: URL_SAFE, 942230: URL_SAFE}


def spared_cookies(number: int) -> list[Selector]:
    return [Selector(collection=Selector.REQUEST_COOKIES, value_pattern=SHAPES[number])] if number in SHAPES else []
