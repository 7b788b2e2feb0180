"""The chapters as notebooks."""
