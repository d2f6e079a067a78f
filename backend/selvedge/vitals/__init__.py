"""How each edge itself is doing: its version, load, errors and crashes."""
