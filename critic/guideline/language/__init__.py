"""From passages to rules."""
