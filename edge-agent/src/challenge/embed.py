#!/usr/bin/env python3
"""embed.py NAME INPUT OUTPUT: writes C that defines a file's content as a string."""

import sys
from pathlib import Path

name, source, target = sys.argv[1:]
numbers = ", ".join(f"(char){byte}" for byte in Path(source).read_bytes())
Path(target).write_text(f"const char {name}[] = {{{numbers}, 0}};\n")
