"""`selvedge backup` and `selvedge restore`."""
