trait Shape:
    def area(self) -> Int:
        ...


@fieldwise_init
struct Square[scale: Int](Shape):
    var side: Int

    def area(self) -> Int:
        return self.side * Self.scale if self.side > 0 else 0
