"""Trains the network that says which hand of a slap was first."""
