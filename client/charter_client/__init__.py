"""Charter for agents: load a released bundle and assemble each turn from it."""
