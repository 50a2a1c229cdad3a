import pytest

pytest.register_assert_rewrite("core_kit")

from core_kit import solo, twins  # noqa: E402


@pytest.fixture(params=[solo, twins], ids=["yaml component", "python crowd"])
def play(request):
    """Runs a test twice: on a component defined in YAML, and on a crowd defined with models."""
    return request.param
