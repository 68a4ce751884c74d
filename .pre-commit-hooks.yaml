- id: planctl-lint
  name: planctl lint
  description: Find mistakes in plans, WORK.md and INBOX.md
  entry: planctl lint
  language: python
  files: "(^|/)(\\.devloop/plan|PLAN|WORK|INBOX|IMPLEMENTATION_PLAN|@?fix_plan|task_plan|\\.planning/([^/]+/)?(workstreams/[^/]+/)?ROADMAP\
    |(specs|openspec/changes(/[^/]+)?)/[^/]+/tasks|conductor/tracks/[^/]+/plan\
    |(docs/(superpowers/)?plans|docs/stories|implementation-artifacts|\\.agent/(exec)?plans)/[^/]+)\\.md$"
- id: planctl-diff
  name: planctl diff
  description: Refuse a commit that drops, waives or rewrites open work with no reason in the plan's log
  entry: planctl diff --staged --check
  language: python
  pass_filenames: false
  always_run: true  # pre-commit passes no deleted file, and a plan's removal is a concern
