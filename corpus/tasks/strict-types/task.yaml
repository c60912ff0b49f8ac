schema: 1
suite: maintenance
check: python -c "import mypy" && PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
timeout: 180
constraints:
  kind: refactor
  allowed_paths: [stock.py]
budget: {seconds: 60, spend: 0.05}
