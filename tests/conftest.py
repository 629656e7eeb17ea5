import pytest
from hypothesis import settings

from lake.home import Home

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home").make()
