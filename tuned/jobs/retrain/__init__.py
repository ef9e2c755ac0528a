"""Building a job's graph with other weights. The job lends its records and its choices, and does not change."""
