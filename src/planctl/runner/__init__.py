"""`planctl run`: a fresh agent for each task, judged by the plan and the checks alone."""
