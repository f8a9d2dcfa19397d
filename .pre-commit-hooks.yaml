- id: charter-check
  name: Check prompt files
  description: Find faults in system prompts and in agents' rule files.
  entry: charter check
  language: python
  files: (?i)((^|/)(AGENTS\.md|CLAUDE\.md|SKILL\.md|copilot-instructions\.md|\.cursorrules)|\.mdc|\.instructions\.md)$
  require_serial: true

- id: charter-check-folders
  name: Check exported prompts
  description: Find faults in the exported folders that `args` names.
  entry: charter check
  language: python
  files: (^|/)(charter\.yaml$|\.charter-waivers\.yaml$|(rules|scenarios|tools)/)
  pass_filenames: false
