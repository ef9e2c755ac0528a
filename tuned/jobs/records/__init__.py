"""Records: booking a job's trials, importing and watching TVM's logs, and exporting to them."""
