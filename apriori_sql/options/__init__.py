"""The options, each declared once as a dataclass field.

Validation, the command-line flags, the macro parameters and the help text derive from the fields.
"""
