ignored:
  - DL3008 # Debian's archive keeps only the newest version of a package, so a pinned one would soon be gone.
