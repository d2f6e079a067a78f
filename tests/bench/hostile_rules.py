"""Rules and requests that are chosen to cost the most. Each case is its rules, and a body for a size."""

import random

RAW = "http.request.body.raw"
VALUES = "http.request.body.form.values"


def repeated(piece, before="", after=""):
    return lambda size: before + piece * (size // len(piece)) + after


def noise(size):
    return "".join(random.Random(1).choices("ab", k=size))


def each(form, count=10):
    """`@` differs among them, since equal parts are worked out once."""
    return [form.replace("@", str(number)) for number in range(count)]


def doubled(source, times):
    for _ in range(times):
        source = f'regex_replace({source}, "(.*)", "${{1}}${{1}}")'
    return source


CASES = {
    "a regular expression with countless states": ([f'{RAW} matches "a[ab]{{100}}[^ab]"'], noise),
    "256 of them": (each(f'{RAW} matches "a[ab]{{100}}[^ab@]"', 256), noise),
    "captures": ([f'regex_replace({RAW}, "{"([ab]*)" * 8}a[ab]{{30}}", "${{8}}") eq "c"'], noise),
    "a regular expression for each field": (each(f'any({VALUES}[*] matches "[^a@]")'), repeated("a=a&")),
    "near misses of a string": (each(f'{RAW} contains "{"a" * 120}@{"a" * 120}"'), repeated("a")),
    "near misses of a wildcard": (each(f'{RAW} wildcard "*{"a" * 200}@*"'), repeated("a")),
    "near misses in the sieve": (each(f'any({VALUES}[*] matches "@aaaaaaaa|@baaaaaaaa")'), repeated("a=aaaaaaaaaaaa&")),
    "escapes within escapes": (each(f'url_decode(substring({RAW}, @), "ur") eq "c"'), repeated("25", "%")),
    "escaped names in JSON": (each(f'lookup_json_string({RAW}, "@") eq "c"'), repeated(r'"\n":1,', "{")),
    "keys": (each('has_key(http.request.body.form, "@")', 100), repeated("aa&a&")),
    "splitting": (each(f'any(split(substring({RAW}, @), "aab")[*] in {{"c" "d"}})'), repeated("aab")),
    "numbers as text": (each(f'any(concat(len({VALUES}[*])[*], "@")[*] eq "c")', 5), repeated("a=a&")),
    "a list for each field": ([f"any(len({VALUES}[*])[*] in $numbers)"], repeated("a=a&")),
    "doubling": ([f'{doubled(RAW, 30)} eq "c"'], repeated("a")),
}


def _words(count, seed):
    chance = random.Random(seed)
    return "|".join("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=4)) for _ in range(count))


HARD_TO_LOAD = {
    "the most patterns": [f'http.host matches "(?i){_words(20, seed)}"' for seed in range(256)],
    "the longest alternations": [f'http.host matches "{_words(250, seed)}"' for seed in range(30)],
    "patterns that multiply out": [
        'http.host matches "' + "|".join(f"{word}[a-d][a-d]" for word in _words(16, seed).split("|")) + '"'
        for seed in range(200)
    ],
    "the most nodes": each(" or ".join(f'ssl&&http.host=="@.{number}"' for number in range(150)), 85),
}
