# A scope's Firewall entry: its rules, its settings, and whether it has access rules.
FIREWALL = "firewall"
