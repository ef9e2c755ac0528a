"""MetaSchedule."""
