"""Fits the weights of the evidence. Private."""
