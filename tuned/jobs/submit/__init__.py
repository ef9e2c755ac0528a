"""From a job's spec to a job: what is checked, and what is settled, before it exists."""
