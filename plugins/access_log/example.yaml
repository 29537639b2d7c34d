# Page views from an access log, without images and style sheets.
version: 1
title: Page views
parameters: {input: in, output: out}
stages:
  lines:
    type: directory
    path: ${input}
    format: text
  views:
    type: access_log
    inputs: [lines]
    excludes: [.png, .css]
  files:
    type: local_fs
    inputs: [views]
    path: ${output}
