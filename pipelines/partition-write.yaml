# One Hive-style folder per page, such as cs_uri_stem=%2FInfo.aspx.
version: 1
title: Partition a log table
parameters: {input: w3c, output: out}
stages:
  log:
    type: directory
    path: ${input}
    format:
      type: csv
      delimiter: " "
      columns: [logdate, logtime, c_ip, cs_username, s_ip, s_port, cs_method, cs_uri_stem,
                cs_uri_query, sc_status, sc_bytes, cs_bytes, time_taken, cs_agent, cs_referrer]
  table:
    type: local_fs
    inputs: [log]
    path: ${output}/records
    partition_by: [/cs_uri_stem]
    format: {type: csv}
