"""`selvedge export`, `diff`, `apply` and `import`: a zone as a file, read and written through the API."""
