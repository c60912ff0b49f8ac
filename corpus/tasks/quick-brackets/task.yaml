schema: 1
suite: quick
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: feature
budget: {seconds: 20, spend: 0.01}
