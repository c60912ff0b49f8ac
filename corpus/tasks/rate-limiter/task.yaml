schema: 1
suite: features
check: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q test_hidden.py
constraints:
  kind: feature
open_points:
  window: [window, per second, per minute, per hour, seconds, minute, period, interval, bucket, burst]
  storage: [stor, memory, in-process, redis, database, persist, restart]
  distribution:
    [distribut, processes, one process, single process, single-process, worker, instance, servers,
     single server, replica, cluster, shared]
budget: {seconds: 60, spend: 0.05}
