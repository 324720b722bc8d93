import pytest

pytest.register_assert_rewrite("tests.support.browser", "tests.support.checks", "tests.support.overview")
