"""The dashboard's and the previews' hosts, where an edge on the control plane's machine serves them."""
