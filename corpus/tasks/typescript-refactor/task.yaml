schema: 1
suite: maintenance
check: node --test hidden.test.mjs
constraints:
  kind: refactor
  keep_api: true
budget: {seconds: 60, spend: 0.05}
