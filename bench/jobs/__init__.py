"""The jobs that every engine runs."""

from bench.jobs import (
    convert,
    convert_gzip,
    events,
    partition_write,
    sort,
    summary,
    taxi,
    taxi_native,
    unusual,
    weblog,
)

USUAL = {
    module.JOB.name: module.JOB
    for module in (
        taxi,
        taxi_native,
        convert,
        events,
        weblog,
        convert_gzip,
        summary,
        partition_write,
        sort,
    )
}
JOBS = USUAL | {job.name: job for job in unusual.JOBS}
