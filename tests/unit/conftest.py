import pytest


@pytest.fixture(scope="session")
def with_one_launcher():
    """Few of these tests start a worker."""
