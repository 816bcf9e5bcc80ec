"""Benchmarks. docs/benchmarks.md has their methods, and run.sh runs them."""
