# All of an organization's pools, which are few. A monitor has no entry of its own, but travels with its pools.
POOLS_TOPIC = "pools"
# In `Record.type`, for a balancer's claim to its name.
CLAIM_TYPE = "LOAD_BALANCER"
