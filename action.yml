name: planctl
description: Lint the repository's plans, and fail if a pull request drops, waives or rewrites open work with no reason.
inputs:
  base:
    description: The revision to compare with. By default it is the pull request's base, or the commit before a push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  strict:
    description: With true, lint's warnings and every concern fail too, even one with a reason.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ">=3.11"
        update-environment: false
    - name: Install planctl
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/planctl"
        "$RUNNER_TEMP/planctl/bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Check the plans
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
      run: |
        PATH="$RUNNER_TEMP/planctl/bin:$PATH"
        flags=(--format github)
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        status=0
        planctl lint --all "${flags[@]}" || status=$?

        # A new branch's push has zeros for the commit before it.
        if [[ "$BASE" =~ ^0*$ ]]; then
          echo "::notice::There is no base to compare the plans with; name one with the input base."
          exit "$status"
        fi
        # The merge base, and the reasons in the commits since, need more than a shallow checkout has.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
        fi
        if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" >/dev/null; then
          git fetch --quiet --no-tags --end-of-options origin "$BASE"
          BASE=FETCH_HEAD
        fi
        planctl diff --check "${flags[@]}" -- "$BASE...HEAD" || status=$?
        planctl diff --format markdown -- "$BASE...HEAD" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
