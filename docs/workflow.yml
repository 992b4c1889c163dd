# Copy this to .github/workflows/hotpath.yml, and set the variable HOTPATH_REPOSITORY to your clone of hotpath.
name: hotpath
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be there
          persist-credentials: false # the pull request's code is about to run
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install hotpath
        env:
          REPOSITORY: ${{ vars.HOTPATH_REPOSITORY }}
        run: |
          git clone --depth 1 "$REPOSITORY" "$RUNNER_TEMP/hotpath"
          go install -C "$RUNNER_TEMP/hotpath" .
      - name: Verify
        run: |
          status=0
          hotpath verify -base "origin/$GITHUB_BASE_REF..." -format markdown >"$RUNNER_TEMP/summary.md" || status=$?
          cat "$RUNNER_TEMP/summary.md" >>"$GITHUB_STEP_SUMMARY"
          # 1 is a difference or a loss, and 2 an error. 3 is undecided, which is left to the reviewer.
          [ "$status" = 0 ] || [ "$status" = 3 ]
      - name: Comment
        # A fork's token cannot write; its summary is on the run's page.
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          if [ -s "$RUNNER_TEMP/summary.md" ]; then
            gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/summary.md"
          fi
