"""Simulated data, a loopback server and a workflow runner for the tests."""
