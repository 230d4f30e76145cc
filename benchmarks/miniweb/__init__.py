"""A simulated web with known answers: real DNS, HTTP and TLS servers, in a network namespace with no way out."""
