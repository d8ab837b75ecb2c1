- id: tpt-check
  name: Check TPT job scripts
  entry: tpt check
  language: system
  files: \.tpt$
