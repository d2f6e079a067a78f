"""What a test of a way to deploy may need."""

import os

import pytest

thorough = pytest.mark.skipif(os.environ.get("SELVEDGE_CONFORMANCE") != "1", reason="left to `make conformance`")
root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may make namespaces and mount overlays")
