name: rubric
description: Review a pull request for broken API, invented names, unsafe code and gamed tests.
inputs:
  token:
    description: The token to fetch and comment with.
    default: ${{ github.token }}
  python:
    description: The project's interpreter or virtual environment, if the job has installed one.
  profile:
    description: The profile of weights, in place of the one in the project's settings.
  fail-on:
    description: What fails the step. One of error, warning and never.
    default: error
  output:
    description: A file to save the report in.
  report:
    description: A saved report to post. Nothing is scored, and no checkout is needed.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install rubric
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the pull request's files, in the working folder, from being imported.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/rubric"
        "$RUNNER_TEMP/rubric/bin/python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[github]"
    - name: Fetch the history
      if: inputs.report == ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
      # A checkout is one commit deep by default, which is too little to find the merge base.
      run: |
        options=(--quiet --no-tags --no-recurse-submodules)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then options+=(--unshallow); fi
        helper="!f() { echo username=x-access-token; echo password=\"\$GITHUB_TOKEN\"; }; f"
        git -c credential.helper= -c credential.helper="$helper" \
          fetch "${options[@]}" origin "$BASE" "$HEAD"
    - name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FAIL_ON: ${{ inputs.fail-on }}
        PROJECT_PYTHON: ${{ inputs.python }}
        PROFILE: ${{ inputs.profile }}
        OUTPUT: ${{ inputs.output }}
        REPORT: ${{ inputs.report }}
      run: |
        "$RUNNER_TEMP/rubric/bin/rubric" review --fail-on "$FAIL_ON" \
          ${PROJECT_PYTHON:+--python "$PROJECT_PYTHON"} ${PROFILE:+--profile "$PROFILE"} \
          ${OUTPUT:+--output "$OUTPUT"} ${REPORT:+--report "$REPORT"}
