"""Times libpenreg and its peers on one machine, and checks every solution by its duality gap."""
