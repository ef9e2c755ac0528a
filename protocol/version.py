RELEASE = "0.2.0"
PROTOCOL = 1  # changes only when a message changes its meaning; new fields and commands leave it alone
