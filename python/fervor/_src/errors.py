"""The exceptions that have no built-in equivalent."""


class CompileError(RuntimeError):
    """The graph compiler, or the Mojo compiler behind it, refused a graph."""


class MismatchError(TypeError):
    """Branches, or the steps of a loop, do not agree in their types."""


class TracedValueError(TypeError):
    """Python needed the value of a tensor that a transform is tracing."""


class LeakedTracerError(RuntimeError):
    """A traced tensor was used after its transform had returned."""


class MissingRuleError(NotImplementedError):
    """A transform met an operation that has no rule for it."""
