- id: planctl-lint
  name: planctl lint
  description: Find mistakes in plans, WORK.md and INBOX.md
  entry: planctl lint --only-plans
  language: python
  files: "^(?!(.*/)?(\\.claude|\\.github|_bmad|\\.specify)/(?!specs/)|(.*/)?specs/[^/]+/plan\\.md$)\
    (.*/)?(WORK|INBOX|(docs/(superpowers/)?plans|docs/stories|implementation-artifacts|\\.(agent|cursor)/(exec)?plans)/.+\
    |[^/]*(?i:todo|task|plan|roadmap|backlog)[^/]*(/(active/)?[^/]+)?)\\.(md|MD)$"
- id: planctl-diff
  name: planctl diff
  description: Refuse a commit that drops, waives or rewrites open work with no reason in the plan's log
  entry: planctl diff --staged --check
  language: python
  pass_filenames: false
  always_run: true  # pre-commit passes no deleted file, and a plan's removal is a concern
