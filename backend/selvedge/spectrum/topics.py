# An organization's allotments, or all of a zone's ports.
SPECTRUM = "spectrum"
