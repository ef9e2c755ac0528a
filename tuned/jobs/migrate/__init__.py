"""Bringing a job of an earlier release up to today's code, once, before it tunes or builds again."""
