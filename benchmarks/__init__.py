"""The benchmark suites behind `make bench`. docs/performance.md describes the method."""
