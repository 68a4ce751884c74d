"""The guard: how the plans stood as an agent's session began, and what the agent has done to them since."""
