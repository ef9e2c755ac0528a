"""Records into the store from TVM's logs, and out of it into them."""
