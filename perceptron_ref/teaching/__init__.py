"""Step tables, explanations of published weights, and proofs of separability."""
