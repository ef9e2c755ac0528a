RELEASE = "0.2.0"
REVISION = 1  # of how a model is stored, lowered and checked; a job of a lower one is lowered anew
PROTOCOL = 1  # changes only when a message changes its meaning; new fields and commands leave it alone
