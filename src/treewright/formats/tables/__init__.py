"""Tables: a column of texts comes in, and a row for each sentence goes out."""
