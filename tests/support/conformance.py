"""`make conformance` runs larger samples than `make test`, and the tests that it has no time for."""

import os

import pytest

IS_THOROUGH = os.environ.get("SELVEDGE_CONFORMANCE") == "1"
thorough = pytest.mark.skipif(not IS_THOROUGH, reason="left to `make conformance`")
