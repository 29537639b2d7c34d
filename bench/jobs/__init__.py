"""The jobs that every engine runs, one to a file."""

from bench.jobs import (
    convert,
    convert_gzip,
    events,
    partition_write,
    sort,
    summary,
    taxi,
    taxi_native,
    weblog,
)

JOBS = {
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
