"""Forced decoding: finding the derivation of a given translation."""
