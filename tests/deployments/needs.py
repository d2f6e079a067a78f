"""What a test of a way to deploy may need."""

import os

import pytest

root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may make namespaces and mount overlays")
