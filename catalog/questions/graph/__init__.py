"""The datasets and jobs around a start, as one picture shows them."""
