"""Tables as files: CSV, Excel, Parquet and ARFF, read whole or in pieces, and written safely."""
