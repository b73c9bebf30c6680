"""Work that must not be lost: the inbox, its lanes, and the replicas that run them."""
