// The intermediate representation.
