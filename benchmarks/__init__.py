"""Timings of every feature of kusari, and a race against JAGS on applied models."""
