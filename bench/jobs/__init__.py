"""The jobs that every engine runs, one to a file."""

from bench.jobs import convert, events, taxi, taxi_native

JOBS = {job.name: job for job in (taxi.JOB, taxi_native.JOB, convert.JOB, events.JOB)}
