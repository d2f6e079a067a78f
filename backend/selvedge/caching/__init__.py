"""What a zone says about the edges' cache: its settings, its rules and its purges."""
