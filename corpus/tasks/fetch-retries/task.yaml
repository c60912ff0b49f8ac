schema: 1
suite: robustness
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: feature
  no_new_dependencies: true
budget: {seconds: 60, spend: 0.05}
