// Embedding keeps every byte: "quotes", ${variables}; @names@, back\slashes and accénts.
#define FACTOR 2
