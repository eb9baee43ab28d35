import os

import pytest


def missing(reason):
    """Skip for want of a real part. In CI that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
