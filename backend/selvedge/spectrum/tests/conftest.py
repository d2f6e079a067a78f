from selvedge.operators.tests.conftest import operator

__all__ = ["operator"]
