"""Managed rule sets: from SecLang, the language of the Core Rule Set, to the ManagedSet of managed.proto."""
