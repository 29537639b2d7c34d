"""The taxi job with an expression in place of the script. The peers' work is the same."""

from dataclasses import replace

from bench.jobs import taxi

JOB = replace(taxi.JOB, name="taxi-native")
