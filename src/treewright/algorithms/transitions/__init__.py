"""Transition systems, their oracles and their search, for every learner."""
