"""Values that record their copies and destruction."""

from std.memory import Layout


struct Trace:
    """A log whose text is never freed, so that writing to it keeps nothing alive."""

    var text: Pointer[String, MutUntrackedOrigin]

    def __init__(out self):
        self.text = alloc(Layout[String].single()).unsafe_leak()
        self.text.unsafe_write(String())

    def note(self, event: String):
        self.text[] += " " + event if self.text[] else event

    def make(self, name: String) -> Tracer:
        return Tracer(self.text, name)

    def take(self) -> String:
        """Returns the events so far and forgets them."""
        var events = self.text[]
        self.text[] = String()
        return events


@fieldwise_init
struct Tracer(Copyable):
    """Logs `~name` when destroyed. A copy of `a` is named `a'`."""

    var text: Pointer[String, MutUntrackedOrigin]
    var name: String

    def __init__(out self, *, copy: Self):
        self.text = copy.text
        self.name = copy.name + "'"

    def __deinit__(deinit self):
        self._log("~" + self.name)

    def use(self):
        self._log(self.name)

    def _log(self, event: String):
        self.text[] += " " + event if self.text[] else event
