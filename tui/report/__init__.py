"""The HTML report: one file, with its styles and charts inside it."""
