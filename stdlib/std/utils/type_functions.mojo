"""Computing with types, as was done before conditional expressions could."""


@deprecated("'ConditionalType' is now 'Then if If else Else'")
comptime ConditionalType[
    *, Trait: type_of(AnyType), If: Bool, Then: Trait, Else: Trait
] = Then if If else Else
