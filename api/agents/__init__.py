"""Gives a coding agent a memory through its hooks. `docs/guide-agents.md` is the guide.

`settings` adds the hooks to an agent. Each one runs `hook`, which saves the agent's event in the
data `folder` and hands it to the `resident` process. There `turns` stores what was said, and works
out what the agent is told. `transcripts` brings in what was said before the hooks were there.
"""
