schema: 1
suite: robustness
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: fix
  symbols: [read_document, find_documents]
budget: {seconds: 60, spend: 0.05}
