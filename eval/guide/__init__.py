"""Trains the network that guides the Noise stage. `docs/guide.md` has the method."""
