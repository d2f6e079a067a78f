"""What every feature with rules shares: the language, rulesets and lists."""
