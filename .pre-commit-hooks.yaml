- id: planctl-lint
  name: planctl lint
  description: Find mistakes in plans, WORK.md and INBOX.md
  entry: planctl lint
  language: python
  files: (^|/)(\.devloop/plan|PLAN|WORK|INBOX)\.md$
