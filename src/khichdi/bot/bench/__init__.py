"""Benchmarks, on real processes and a loopback stand-in for Discord. The tests use both as well."""
