"""Trains the arm, moments and order networks further, on reviewed games. Private."""
