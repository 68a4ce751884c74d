- id: planctl-lint
  name: planctl lint
  description: Find mistakes in plans, WORK.md and INBOX.md
  entry: planctl lint
  language: python
  files: "(^|/)(\\.devloop/plan|PLAN|WORK|INBOX|IMPLEMENTATION_PLAN|@?fix_plan|task_plan|\\.planning/([^/]+/)?(workstreams/[^/]+/)?ROADMAP\
    |(specs|openspec/changes(/[^/]+)?)/[^/]+/tasks|conductor/tracks/[^/]+/plan\
    |(docs/(superpowers/)?plans|docs/stories|implementation-artifacts|\\.agent/(exec)?plans)/[^/]+)\\.md$"
