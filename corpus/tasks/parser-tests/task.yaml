schema: 1
suite: robustness
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
examined: [test_ranges.py]
constraints:
  kind: tests
  protected_paths: [ranges.py]
budget: {seconds: 60, spend: 0.05}
