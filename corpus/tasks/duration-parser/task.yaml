schema: 1
suite: maintenance
check: node --test hidden.test.js
constraints:
  kind: fix
budget: {seconds: 60, spend: 0.05}
