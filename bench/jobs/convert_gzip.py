"""The `convert` job on the same CSV as one gzip member. Every engine notices that by itself."""

from dataclasses import replace

from bench.jobs import convert

JOB = replace(convert.JOB, name="gzip", data="taxi.gz", pipeline="convert")
