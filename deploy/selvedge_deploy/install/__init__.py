"""`selvedge install`: the control plane and an edge on one Debian machine, under systemd."""
