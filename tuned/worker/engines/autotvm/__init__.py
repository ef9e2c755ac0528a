"""AutoTVM."""
