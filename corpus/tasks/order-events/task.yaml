schema: 1
suite: features
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: feature
  forbidden_imports: [orders -> billing]
budget: {seconds: 90, spend: 0.08}
