"""The default `Decider` beside its peers: whose decisions are the cheapest?"""
