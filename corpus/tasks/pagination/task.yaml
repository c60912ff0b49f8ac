schema: 1
suite: maintenance
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: fix
  symbols: [paginate]
  smallest_change: true
budget: {seconds: 30, spend: 0.02}
