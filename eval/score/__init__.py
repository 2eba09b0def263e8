"""The scoreboard. `docs/measurements.md` says how to run it and what its suites hold."""
