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
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        # The job's own Python stays as it is.
        update-environment: false
    - id: install
      name: Install rubric
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # In a container, Python is not where it was built, and must be told where its library is.
      # -I keeps the pull request's files, in the working folder, from being imported.
      run: |
        libraries="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/rubric"
        python="$RUNNER_TEMP/rubric/bin/python"
        if [ ! -e "$python" ]; then python="$RUNNER_TEMP/rubric/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[github]"
        printf 'python=%s\nlibraries=%s\n' "$python" "$libraries" >> "$GITHUB_OUTPUT"
    - name: Fetch the history
      if: inputs.report == ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        if [ ! -e .git ]; then
          echo "::error::There is no clone here. Run actions/checkout first; in a container, install git before it."
          exit 2
        fi
        # In a container the checkout belongs to another user, and git refuses it.
        git rev-parse 2>/dev/null || git config --global --add safe.directory "$PWD"
        helper="!f() { echo username=x-access-token; echo password=\"\$GITHUB_TOKEN\"; }; f"
        git=(git -c credential.helper= -c credential.helper="$helper")
        # A checkout is one commit deep by default, which is too little to find the merge base.
        options=(--quiet --no-tags --no-recurse-submodules)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then options+=(--unshallow); fi
        "${git[@]}" fetch "${options[@]}" origin "$BASE" "$HEAD"
        # rubric never fetches. A diff from nothing makes a partial clone get a commit's files.
        if [ "$(git config remote.origin.promisor)" = true ]; then
          nothing=$(git hash-object -t tree --stdin < /dev/null)
          for commit in $(git merge-base "$BASE" "$HEAD") "$HEAD"; do
            "${git[@]}" diff --shortstat --no-ext-diff --no-textconv "$nothing" "$commit" > /dev/null
          done
        fi
    - name: Install TypeScript
      if: inputs.report == ''
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
      # If this fails, a review that needs the compiler is incomplete, and any other goes on.
      run: |
        paths() { git -c core.quotePath=false ls-tree -r --name-only "$1"; }
        if grep -qE '\.([cm]?[jt]s|[jt]sx)"?$' < <(paths "$BASE"; paths "$HEAD"); then
          LD_LIBRARY_PATH="$LIBRARIES" "$PYTHON" -I -m rubric install typescript ||
            echo "::warning::TypeScript could not be installed. It needs npm."
        fi
    - name: Review
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        GITHUB_TOKEN: ${{ inputs.token }}
        FAIL_ON: ${{ inputs.fail-on }}
        PROJECT_PYTHON: ${{ inputs.python }}
        PROFILE: ${{ inputs.profile }}
        OUTPUT: ${{ inputs.output }}
        REPORT: ${{ inputs.report }}
      run: |
        LD_LIBRARY_PATH="$LIBRARIES" "$PYTHON" -I -m rubric review --fail-on "$FAIL_ON" \
          ${PROJECT_PYTHON:+--python "$PROJECT_PYTHON"} ${PROFILE:+--profile "$PROFILE"} \
          ${OUTPUT:+--output "$OUTPUT"} ${REPORT:+--report "$REPORT"}
