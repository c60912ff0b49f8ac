- id: rubric
  name: rubric
  entry: rubric hook pre-commit
  language: python
  # It reads the index itself, and a commit that only deletes files needs checking too.
  pass_filenames: false
  always_run: true
  require_serial: true
  # Warnings and allowed findings are shown although the commit goes through.
  verbose: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
