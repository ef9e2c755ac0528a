"""Building a job's library, and judging it."""
