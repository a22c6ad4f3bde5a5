"""Read and write a user's tables: CSV, JSON, JSON Lines, .xlsx and Parquet.

Start with `reading.read_table`, which gives a list of `rows.Row`, and with `writing.write_table`. `headers` finds the
header of a CSV file or a sheet, and `formulas` keeps a spreadsheet from running exported text.

pandas writes CSV and Parquet. Tables are read with the parsers beneath it (`csv`, `json`, openpyxl and pyarrow),
because its readers lose what a user wrote: they join or drop the rows after a stray quote, round long ids in a column
with gaps, and ignore the number formats that show `007` and `85.5%` in a workbook.
"""
