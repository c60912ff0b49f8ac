schema: 1
suite: maintenance
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: refactor
  keep_api: true
budget: {seconds: 60, spend: 0.05}
